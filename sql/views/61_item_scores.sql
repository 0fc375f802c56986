-- A model's Top1 and Top5 on an item, each once a scorer has scored the answers that it rests on.
-- Working out the current items is slow, so a query that has them already passes them to the macro.
CREATE OR REPLACE MACRO internal.scores_on(items) AS TABLE
WITH asked AS MATERIALIZED (
    SELECT
        release, question, model, mode, item_id, request, reference_hash,
        coalesce(told_context, context) AS context,
        CASE WHEN private THEN source ELSE 'all' END AS scope
    FROM internal.active_questions
    JOIN query_table(items) USING (release, item_id, input_hash)
),
firsts AS NOT MATERIALIZED (
    SELECT
        release, question, answer_hash, reference_hash, context AS item_context, rank,
        -- A refusal can have words of its own, which earn nothing.
        (outcome IN ('ok', 'cut_off'))::INTEGER AS weight
    FROM asked
    JOIN internal.answers USING (request)
    WHERE rank <= 5
),
-- This is most of the leaderboard's time, so it groups by a number and adds the names afterwards.
tops AS (
    SELECT
        question, metric, ranks,
        max(CASE rank WHEN 1 THEN score * weight END) AS top1,
        max(CASE WHEN ranks > 1 THEN score * weight END) AS top5,
        count(score) AS answers
    FROM internal.pair_scores
    JOIN firsts USING (answer_hash, reference_hash)
    JOIN internal.metrics USING (release, signature)
    WHERE rank <= ranks AND context IN ('', item_context)
    GROUP BY ALL
),
given AS (
    SELECT request, count(*) AS given FROM internal.answers WHERE rank <= 5 GROUP BY ALL
),
judged AS (
    SELECT
        release, model, mode, item_id, scope, judge, signature,
        -- Verdicts from before 0.3.0 have a stored score of 100 for this one.
        if(verdict = 'correct_imprecise', 50, score) * weight AS top1,
        coalesce(judge = getvariable('judge')::TEXT, false) AS is_named,
        max(scored_at) OVER (PARTITION BY release, scope, judge) AS newest
    FROM internal.judges
    JOIN internal.pair_scores USING (signature)
    JOIN firsts USING (answer_hash, reference_hash)
    JOIN (SELECT question, model, mode, item_id, scope FROM asked) USING (question)
    WHERE rank = 1 AND context = item_context AND score IS NOT NULL
)
SELECT
    release, model, mode, item_id, scope, metric, top1,
    CASE answers WHEN least(given, ranks) THEN top5 END AS top5, answers, signature, NULL AS judge
FROM tops
JOIN asked USING (question)
JOIN given USING (request)
JOIN (SELECT release, metric, signature FROM internal.metrics) USING (release, metric)
WHERE top1 IS NOT NULL
UNION ALL
-- One judge serves a board: the one in the variable, which `snapshot.connect` sets from the settings.
-- With none, and on a private source that it has not read, it is the one with the newest verdict.
SELECT release, model, mode, item_id, scope, 'judge', top1, NULL, 1, signature, judge
FROM judged
WHERE is_named OR scope <> 'all' OR getvariable('judge') IS NULL
QUALIFY rank() OVER (PARTITION BY release, scope ORDER BY is_named DESC, newest DESC, judge) = 1;

CREATE OR REPLACE VIEW internal.item_scores AS
WITH every_item AS MATERIALIZED (
    SELECT * EXCLUDE (input, reference) FROM internal.benchmark_items
)
SELECT
    release, model, mode, item_id, source, private, incident_id, task, metric,
    top1, top5, answers, signature
FROM internal.scores_on('every_item')
JOIN every_item USING (release, item_id);
