-- How many days after an incident its final report comes, where the vendor dates it.
WITH waits AS (
    SELECT source, epoch(posted_at - ended_at) / 86400 AS days
    FROM updates
    JOIN incidents USING (source, incident_id)
    WHERE is_final_report AND posted_at > ended_at AND stage NOT IN ('quarantined', 'duplicate')
)
SELECT source, count(*) AS postmortems, median(days) AS median_days, max(days) AS longest_days
FROM waits
GROUP BY ALL
ORDER BY median_days, source;
