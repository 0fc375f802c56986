-- name: sources
FROM internal.sources;

-- name: pages
FROM internal.pages WHERE source IN (SELECT unnest($sources::TEXT[]));

-- name: last_starts
SELECT source, site, max(started_at, $count::INTEGER) AS starts
FROM internal.site_incidents
WHERE NOT is_maintenance AND started_at IS NOT NULL
GROUP BY ALL;

-- name: fetches
WITH sites AS (
    SELECT url, arg_max(site, tried_at) AS site
    FROM internal.pages
    WHERE source = $source
    GROUP BY ALL
)
SELECT site, url, document_hash, site_date, note
FROM internal.fetches
LEFT JOIN sites USING (url)
WHERE source = $source
ORDER BY fetched_at DESC, url;

-- name: documents
FROM internal.documents WHERE document_hash IN (SELECT unnest($hashes::TEXT[]));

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
