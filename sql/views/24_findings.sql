-- Something that could have been seen by looking during an incident, by the best case that has findings.
-- source: The source's name.
-- incident_id: The event's first post.
-- position: Its place in time order, from 1.
-- topic: changes, alerts, metrics, logs, dependencies or attempts.
-- text: What was seen, without the conclusion that was drawn from it.
CREATE OR REPLACE VIEW findings AS
WITH best AS (
    SELECT source, event_id, findings
    FROM internal.standing_labels
    JOIN internal.cases USING (label_id)
    WHERE findings IS NOT NULL
    QUALIFY standing = min(standing) OVER (PARTITION BY source, event_id)
),
listed AS (
    SELECT source, event_id, unnest(range(1, len(findings) + 1)) AS position, unnest(findings) AS finding
    FROM best
)
SELECT source, event_id AS incident_id, position, finding.topic AS topic, finding.text AS text
FROM listed;
