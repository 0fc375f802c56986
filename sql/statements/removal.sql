-- name: keys
-- The keys of all that was made from a source, but for those that something else shares.
WITH own_labels AS (
    SELECT label_id FROM internal.labels WHERE source = $source
),
own_items AS (
    SELECT DISTINCT sha256(source || '/' || incident_id || '/' || task)[:16] AS item_id
    FROM internal.revisions, (VALUES ('root_cause'), ('mitigation')) AS tasks(task)
    WHERE source = $source
),
kept_questions AS (
    FROM internal.questions
    WHERE item_id NOT IN (FROM own_items) OR release IN (SELECT release FROM internal.releases)
),
-- A proposal that is made again leaves its earlier version behind, with nothing to say whose it
-- was. So a version stays only if something that is not this source's refers to it.
kept_versions AS (
    SELECT version, input_hash, reference_hash
    FROM internal.item_versions
    WHERE version IN (
        SELECT version FROM internal.proposals ANTI JOIN own_labels USING (label_id)
        UNION SELECT version FROM internal.release_items
        UNION SELECT version FROM internal.item_changes
        UNION SELECT version FROM internal.examples ANTI JOIN own_items USING (item_id)
    ) OR input_hash IN (SELECT input_hash FROM kept_questions)
),
own_versions AS (
    FROM internal.item_versions ANTI JOIN kept_versions USING (version)
),
-- Nor does a judge's request say what it read. Its verdict is stored elsewhere, so the replies go
-- unless they are older than the source. A labeller's request names its source, and so does an
-- agent's turn in a batch.
older_requests AS (
    SELECT request FROM internal.usage
    GROUP BY ALL
    HAVING max(stored_at) < (
        SELECT coalesce(min(stored_at), 'infinity') FROM internal.revisions WHERE source = $source
    )
),
own_requests AS (
    SELECT request FROM internal.answers
    UNION SELECT request FROM internal.unranked_answers
    UNION SELECT request FROM internal.usage
    UNION SELECT request FROM internal.questions
    UNION SELECT request FROM internal.briefings
    UNION SELECT request FROM internal.batch_requests
    EXCEPT SELECT request FROM kept_questions
    EXCEPT SELECT call FROM internal.turns SEMI JOIN kept_questions USING (request)
    EXCEPT FROM older_requests
    UNION SELECT request FROM internal.labeller_requests WHERE source = $source
    EXCEPT SELECT request FROM internal.labeller_requests WHERE source <> $source
)
SELECT
    ARRAY(FROM own_labels) AS labels,
    ARRAY(FROM own_items) AS items,
    ARRAY(FROM own_requests) AS requests,
    ARRAY(SELECT version FROM own_versions) AS versions,
    ARRAY(SELECT input_hash FROM own_versions EXCEPT SELECT input_hash FROM kept_versions) AS inputs,
    ARRAY(
        SELECT reference_hash FROM own_versions EXCEPT SELECT reference_hash FROM kept_versions
    ) AS answers,
    ARRAY(
        SELECT sha256(source || '/' || report)[:16] FROM internal.revisions WHERE source = $source
    ) AS subjects;

-- name: key_columns
-- Every column that holds one of those keys, so that a table added later is covered too.
-- `usage` and `batch_requests` have no text, and what was spent stays spent. The built-in release
-- may have a public source of the same name.
SELECT table_name, column_name, key
FROM duckdb_columns()
JOIN (
    VALUES
        ('source', 'source'), ('label_id', 'labels'), ('item_id', 'items'), ('request', 'requests'),
        ('version', 'versions'), ('reference_hash', 'answers'), ('subject', 'subjects')
) AS keys(column_name, key) USING (column_name)
WHERE database_name = current_database()
    AND schema_name = 'internal'
    AND table_oid IN (SELECT table_oid FROM duckdb_tables())
    AND table_name NOT IN ('sources', 'usage', 'batch_requests', 'format', 'release_items', 'questions');

-- name: questions
DELETE FROM internal.questions
WHERE item_id IN (SELECT unnest($items::TEXT[]))
    AND release NOT IN (SELECT release FROM internal.releases);

-- name: thoughts
DELETE FROM internal.thoughts WHERE request IN (SELECT unnest($requests::TEXT[]));

-- name: embeddings
DELETE FROM internal.embeddings WHERE text_hash IN (SELECT unnest($inputs::TEXT[]));
