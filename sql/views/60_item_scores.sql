-- A model's Top1 and Top5 on an item and a metric, once its first five answers are all scored.
CREATE OR REPLACE VIEW internal.item_scores AS
SELECT
    release, model, mode, item_id, source, private, incident_id, task, metric,
    max(score) FILTER (rank = 1) AS top1,
    max(score) AS top5
FROM internal.asked
JOIN internal.answers USING (request)
JOIN internal.metrics USING (release)
LEFT JOIN internal.pair_scores USING (answer_hash, reference_hash, signature)
WHERE rank <= 5
GROUP BY ALL
HAVING count(score) = count(*);
