-- What share of each vendor's outages come with a cause or a mitigation, by year.
SELECT
    source,
    year(started_at) AS year,
    count(*) AS incidents,
    100 * avg((stage <> 'no_answer')::INTEGER) AS percent_explained
FROM incidents
WHERE stage IN ('included', 'held', 'no_answer')
GROUP BY ALL
ORDER BY source, year DESC;
