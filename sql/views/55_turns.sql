-- One turn of a model in the mode agent: a step, or its answer.
-- release: The release's name; empty for the current data.
-- model: The model's name.
-- item_id: As in items.
-- turn: Its place in the transcript, from 1.
-- step: look, search or answer.
-- argument: The topic, the words searched for, or the answer.
-- result: What the model was told in return. NULL for an answer.
CREATE OR REPLACE VIEW turns AS
SELECT release, model, item_id, turn, step, argument, result
FROM internal.asked
JOIN internal.turns USING (request)
SEMI JOIN internal.answers USING (request);
