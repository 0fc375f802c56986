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
)
SELECT
    sha256(label.source || '/' || label.event_id || '/' || proposal.task)[:16] AS item_id,
    proposal.version,
    label.source,
    sources.vendor,
    sources.private,
    label.event_id AS incident_id,
    proposal.task,
    versions.input,
    versions.input_hash,
    versions.reference,
    versions.reference_hash,
    proposal.tier,
    CASE WHEN sides.is_test THEN 'test' ELSE 'pool' END AS split,
    NOT main_post.has_final_report AND coalesce(
        coalesce(main_post.ended_at, main_post.started_at) > todays.today - INTERVAL 21 DAY, false
    ) AS provisional,
    coalesce(label.started_at, main_post.started_at) AS started_at,
    proposal.failure_type
FROM internal.standing_labels AS label
JOIN internal.proposals AS proposal USING (label_id)
JOIN internal.item_versions AS versions ON versions.version = proposal.version
JOIN internal.sources AS sources ON sources.source = label.source
JOIN internal.current_revisions AS main_post
    ON (main_post.source, main_post.incident_id) = (label.source, label.incident_id)
JOIN sides ON (sides.source, sides.event_id) = (label.source, label.event_id)
LEFT JOIN internal.todays AS todays ON todays.source = label.source
WHERE label.standing = 1 AND proposal.outcome = 'included' AND label.excluded IS NULL;
