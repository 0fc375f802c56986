-- An item as it is put to a model in a mode, under the model's setup and the prompts in force.
CREATE OR REPLACE VIEW internal.asked AS
SELECT questions.model, questions.mode, questions.request, items.*
FROM internal.active_questions AS questions
JOIN internal.benchmark_items AS items USING (release, item_id, version);
