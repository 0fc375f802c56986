-- name: sources
FROM internal.sources;

-- name: pages
FROM internal.pages WHERE source IN (SELECT unnest($sources::TEXT[]));

-- name: fetches
SELECT url, document_hash, site_date, note
FROM internal.fetches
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
