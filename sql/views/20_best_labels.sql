-- The label that an event rests on. If its case lacks a part, `fallback_id` names the next best.
-- A query that needs nothing borrowed is quicker on `standing_labels`, where `standing` is 1.
CREATE OR REPLACE VIEW internal.best_labels AS
WITH standing AS MATERIALIZED (
    FROM internal.standing_labels
),
partial AS MATERIALIZED (
    SELECT own.label_id, string_agg(other.label_id, ' ' ORDER BY other.standing) AS fallback_id
    FROM standing AS own
    JOIN internal.cases AS cases USING (label_id)
    JOIN standing AS other USING (source, event_id)
    WHERE own.standing = 1 AND other.standing > 1
        AND (symptoms IS NULL OR cases.root_cause IS NULL OR cases.mitigation IS NULL)
    GROUP BY ALL
)
SELECT
    own.* EXCLUDE (standing) REPLACE (
        coalesce(own.summary, next.summary) AS summary,
        coalesce(own.impact, next.impact) AS impact,
        coalesce(own.root_cause, next.root_cause) AS root_cause,
        coalesce(own.mitigation, next.mitigation) AS mitigation,
        coalesce(own.prevention, next.prevention) AS prevention,
        coalesce(own.diagnosis, next.diagnosis) AS diagnosis,
        coalesce(own.workaround, next.workaround) AS workaround
    ),
    fallback_id
FROM standing AS own
LEFT JOIN partial USING (label_id)
-- A label with no spans borrows the paper's fields too. What people left unmarked is not there.
LEFT JOIN standing AS next
    ON next.label_id = CASE WHEN len(coalesce(own.spans, [])) = 0 THEN fallback_id[:16] END
WHERE own.standing = 1;
