-- A verdict on an answer to an item version: a person's, or a judge's under its signature in force.
-- A person saw the item's input, and a judge what the `context` stands for.
CREATE OR REPLACE VIEW internal.verdicts AS
WITH versions AS (
    SELECT
        version, task, input_hash, reference_hash, sha256(task || '/' || input_hash)[:16] AS context
    FROM internal.item_versions, (VALUES ('root_cause'), ('mitigation')) AS tasks(task)
),
judged AS (
    SELECT version, task, reference_hash, context FROM versions
    UNION
    SELECT version, task, reference_hash, briefings.context
    FROM internal.briefings AS briefings
    JOIN internal.questions USING (request)
    JOIN versions USING (input_hash)
    WHERE briefings.context = sha256(task || '/' || sha256(text)[:16])[:16]
)
SELECT
    version, task, answer_hash, context, 'person' AS kind, author, verdict, reason, judged_at,
    is_sampled
FROM internal.reviews
JOIN versions USING (version)
UNION ALL
SELECT version, task, answer_hash, context, 'judge', judge, verdict, reason, scored_at, true
FROM internal.judges
JOIN internal.pair_scores USING (signature)
JOIN judged USING (reference_hash, context);
