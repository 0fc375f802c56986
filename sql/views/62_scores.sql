-- A model's score on a current item, by one metric, from 0 to 100.
-- model: The model's name.
-- mode: zero-shot, icl, evidence or agent.
-- item_id: As in items.
-- source: The source's name.
-- incident_id: The event's first post.
-- task: root_cause or mitigation.
-- metric: Such as match or rouge_l. judge is 100 for a correct answer, 50 for correct_imprecise and otherwise 0, by the judge that serves the board.
-- top1: The score of the first-ranked answer.
-- top5: The best score among the first five. NULL for a metric that reads only the first, and until all five are scored.
-- answers: How many answers top5 is the best of: five, unless the model gave fewer.
-- signature: The metric's settings. Only scores with the same signature can be compared.
-- imported: As in predictions.
CREATE OR REPLACE VIEW scores AS
SELECT model, mode, item_id, source, incident_id, task, metric, top1, top5, answers, signature, imported
FROM internal.item_scores
JOIN internal.entrants USING (release, model)
WHERE release = '';
