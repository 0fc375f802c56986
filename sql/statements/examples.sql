-- name: kept
SELECT item_id, examples.input_hash, rules, example_id, version, input, reference
FROM internal.examples
JOIN internal.item_versions USING (version)
ORDER BY rank;

-- name: forget
DELETE FROM internal.examples
WHERE item_id || input_hash || rules IN (SELECT unnest($keys::TEXT[]));

-- name: embeddings
SELECT text_hash, vector FROM internal.embeddings WHERE encoder = $encoder;
