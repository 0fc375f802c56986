-- A model's Top1 and Top5 on an item and a metric. `release` is '' for the current data.
CREATE OR REPLACE VIEW internal.item_scores AS
SELECT
    release, model, mode, item_id, source, private, incident_id, task, metric,
    top1, top5, answers, signature
FROM internal.question_scores
JOIN internal.benchmark_items USING (release, item_id, version)
JOIN internal.metrics USING (release, metric);
