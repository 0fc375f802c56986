-- The findings of an incident that has enough for the modes evidence and agent, in time order.
CREATE OR REPLACE VIEW internal.evidence AS
SELECT * FROM (
    SELECT
        '' AS release, source, incident_id,
        list({'topic': topic, 'text': text} ORDER BY position) AS findings
    FROM main.findings
    GROUP BY source, incident_id
    UNION ALL
    SELECT DISTINCT release, source, incident_id, findings FROM internal.release_items
)
WHERE len(findings) >= 3;
