-- Top1 and Top5 of a question on a metric, once its first five answers are all scored.
CREATE OR REPLACE VIEW internal.question_scores AS
WITH firsts AS (
    SELECT
        release, question, answer_hash, reference_hash, rank,
        -- A refusal can have words of its own, which earn nothing.
        (outcome IN ('ok', 'cut_off'))::INTEGER AS weight
    FROM internal.active_questions
    JOIN internal.item_versions USING (version)
    JOIN internal.answers USING (request)
    WHERE rank <= 5
),
-- This is most of the leaderboard's time, so it groups by a number and adds the names afterwards.
tops AS (
    SELECT
        release, question, metric,
        max(CASE rank WHEN 1 THEN score * weight END) AS top1,
        max(score * weight) AS top5,
        count(*) AS answers
    FROM internal.pair_scores
    JOIN firsts USING (answer_hash, reference_hash)
    JOIN internal.metrics USING (release, signature)
    GROUP BY ALL
),
given AS (
    SELECT request, count(*) AS answers FROM internal.answers WHERE rank <= 5 GROUP BY ALL
)
SELECT release, model, mode, item_id, version, metric, top1, top5, answers
FROM tops
JOIN internal.active_questions USING (release, question)
JOIN given USING (request, answers);
