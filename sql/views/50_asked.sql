-- An item as it is put to a model in a mode, under the model's setup in force.
CREATE OR REPLACE VIEW internal.asked AS
SELECT questions.model, questions.mode, questions.request, items.*
FROM internal.questions AS questions
JOIN internal.setups USING (release, model, setup)
JOIN internal.benchmark_items AS items USING (release, item_id, version);
