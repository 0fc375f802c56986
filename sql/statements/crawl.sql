-- name: fingerprints
SELECT url, arg_max(fingerprint, fetched_at) AS fingerprint
FROM internal.fetches
WHERE source = $source
GROUP BY ALL;

-- name: totals
SELECT
    source,
    state,
    incidents,
    count(*) FILTER (task = 'root_cause') AS root_cause_items,
    count(*) FILTER (task = 'mitigation') AS mitigation_items
FROM source_health
LEFT JOIN items USING (source)
GROUP BY ALL
ORDER BY source;
