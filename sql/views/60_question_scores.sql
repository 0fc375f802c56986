-- Top1 and Top5 of a question on a metric, once its first five answers are all scored.
CREATE OR REPLACE VIEW internal.question_scores AS
WITH scored AS (
    SELECT
        release, model, mode, item_id, version, metric, rank,
        -- A refusal can have words of its own, which earn nothing.
        score * (outcome IN ('ok', 'cut_off'))::INTEGER AS score
    FROM internal.active_questions
    JOIN internal.item_versions USING (version)
    JOIN internal.answers USING (request)
    JOIN internal.metrics USING (release)
    LEFT JOIN internal.pair_scores USING (answer_hash, reference_hash, signature)
    WHERE rank <= 5
)
SELECT
    release, model, mode, item_id, version, metric,
    max(score) FILTER (rank = 1) AS top1,
    max(score) AS top5,
    count(*) AS answers
FROM scored
GROUP BY ALL
HAVING count(score) = count(*);
