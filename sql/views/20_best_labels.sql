-- The label that an event rests on: people's on any of its posts, else the automatic one.
CREATE OR REPLACE VIEW internal.best_labels AS
WITH automatic AS MATERIALIZED (
    FROM internal.auto_labels
),
peoples AS MATERIALIZED (
    SELECT labels.*, posts.event_id
    FROM internal.labels AS labels
    JOIN internal.posts AS posts USING (source, incident_id)
    ANTI JOIN internal.withdrawn_labels USING (label_id)
    WHERE labels.tier <> 'auto'
    QUALIFY row_number() OVER (
        PARTITION BY labels.source, posts.event_id
        ORDER BY
            labels.tier = 'consensus' DESC,
            labels.labelled_at DESC,
            labels.version = 'as written' DESC, -- a sheet may be imported along with its reports
            labels.label_id
    ) = 1
)
SELECT
    own.* REPLACE (
        coalesce(own.summary, fallback.summary) AS summary,
        coalesce(own.impact, fallback.impact) AS impact,
        coalesce(own.root_cause, fallback.root_cause) AS root_cause,
        coalesce(own.mitigation, fallback.mitigation) AS mitigation,
        coalesce(own.prevention, fallback.prevention) AS prevention,
        coalesce(own.diagnosis, fallback.diagnosis) AS diagnosis,
        coalesce(own.workaround, fallback.workaround) AS workaround
    ),
    fallback.label_id AS fallback_id,
    -- The tasks whose answer is the automatic label's.
    list_filter(
        -- Not if(), which DuckDB 1.x clients cannot read in a stored view.
        [
            CASE WHEN own.root_cause IS NULL THEN 'root_cause' END,
            CASE WHEN own.mitigation IS NULL THEN 'mitigation' END
        ],
        lambda task: task IS NOT NULL
    ) AS borrowed
FROM peoples AS own
-- An imported label has text and no spans. What an annotator leaves unmarked is not there.
LEFT JOIN automatic AS fallback
    ON (fallback.source, fallback.event_id) = (own.source, own.event_id)
    AND len(coalesce(own.spans, [])) = 0
    AND own.version <> 'as written' -- nor is what was deleted from a sheet
    AND coalesce(own.summary, own.impact, own.root_cause, own.mitigation, own.prevention) IS NOT NULL
UNION ALL
SELECT *, NULL, [] FROM automatic ANTI JOIN peoples USING (source, event_id);
