-- A current item, with all that the later steps need of it.
CREATE OR REPLACE VIEW internal.current_items AS
WITH sides AS (
    -- A merged event is in the test split if any of its parts was.
    SELECT
        source,
        coalesce(merged_into, event_id) AS event_id,
        bool_or(('0x' || sha256(source || '/' || event_id)[:8])::BIGINT % 10 >= 7) AS is_test
    FROM internal.assignments
    LEFT JOIN internal.aliases USING (source, event_id)
    GROUP BY ALL
),
todays AS (
    SELECT source, max(site_date) AS today FROM internal.crawls GROUP BY ALL
)
SELECT
    sha256(label.source || '/' || label.event_id || '/' || draft.task)[:16] AS item_id,
    draft.version,
    label.source,
    sources.vendor,
    sources.private,
    label.event_id AS incident_id,
    draft.task,
    versions.input,
    versions.reference,
    versions.reference_hash,
    CASE WHEN draft.task IN label.borrowed THEN 'auto' ELSE label.tier END AS tier,
    CASE WHEN sides.is_test THEN 'test' ELSE 'pool' END AS split,
    NOT account.has_final_report AND coalesce(
        coalesce(account.ended_at, account.started_at) > todays.today - INTERVAL 21 DAY, false
    ) AS provisional,
    coalesce(label.started_at, account.started_at) AS started_at,
    draft.failure_type
FROM internal.best_labels AS label
JOIN internal.drafts AS draft USING (label_id)
JOIN internal.item_versions AS versions ON versions.version = draft.version
JOIN internal.sources AS sources ON sources.source = label.source
JOIN internal.current_revisions AS account
    ON (account.source, account.incident_id) = (label.source, label.incident_id)
JOIN sides ON (sides.source, sides.event_id) = (label.source, label.event_id)
LEFT JOIN todays ON todays.source = label.source
WHERE draft.outcome = 'included' AND label.excluded IS NULL;
