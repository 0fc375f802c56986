-- How many hours each vendor's incidents last, counting an outage once.
WITH durations AS (
    SELECT source, epoch(ended_at - started_at) / 3600 AS hours
    FROM incidents
    WHERE ended_at > started_at AND stage NOT IN ('quarantined', 'maintenance', 'open', 'duplicate')
)
SELECT
    source,
    count(*) AS incidents,
    median(hours) AS median_hours,
    quantile_cont(hours, 0.9) AS p90_hours,
    max(hours) AS longest_hours
FROM durations
GROUP BY ALL
ORDER BY median_hours, source;
