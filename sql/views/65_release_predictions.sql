-- One answer of a model to an item of a release.
-- release: The release's name.
-- model: The model's name.
-- mode: As in predictions.
-- item_id: As in release_scores.
-- source: The source's name.
-- incident_id: The event's first post.
-- task: root_cause or mitigation.
-- rank: Its place among the item's answers, from 1.
-- text: The answer, without any thinking.
-- outcome: As in predictions.
-- reference: What it is scored against.
-- imported: As in predictions.
CREATE OR REPLACE VIEW release_predictions AS
SELECT
    release, model, mode, item_id, source, incident_id, task, rank, text, outcome, reference, imported
FROM internal.asked
JOIN internal.answers USING (request)
JOIN internal.entrants USING (release, model)
WHERE release NOT IN ('', '@forecasts');
