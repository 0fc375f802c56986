-- A verdict on an answer to an item version: a person's, or a judge's under its signature in force.
CREATE OR REPLACE VIEW internal.verdicts AS
WITH versions AS (
    SELECT version, task, reference_hash, sha256(task || '/' || input_hash)[:16] AS context
    FROM internal.item_versions, (VALUES ('root_cause'), ('mitigation')) AS tasks(task)
)
SELECT version, task, answer_hash, 'person' AS kind, author, verdict, reason, judged_at, is_sampled
FROM internal.reviews
JOIN versions USING (version)
UNION ALL
SELECT version, task, answer_hash, 'judge', judge, verdict, reason, scored_at, true
FROM internal.judges
JOIN internal.pair_scores USING (signature)
JOIN versions USING (reference_hash, context);
