-- A model's score on an item of a release, by one metric.
-- release: The release's name.
-- model: The model's name.
-- mode: As in scores.
-- item_id: The item's id, as `cloudir show` and `load_items` have it.
-- source: The source's name.
-- incident_id: The event's first post.
-- task: root_cause or mitigation.
-- metric: As in scores.
-- top1: The score of the first-ranked answer.
-- top5: As in scores.
-- answers: As in scores.
-- signature: As in scores.
-- imported: As in predictions.
CREATE OR REPLACE VIEW release_scores AS
SELECT
    release, model, mode, item_id, source, incident_id, task, metric, top1, top5, answers, signature,
    imported
FROM internal.item_scores
JOIN internal.entrants USING (release, model)
WHERE release NOT IN ('', '@forecasts');
