-- An item as it is put to a model in a mode, under the model's setup and the prompts in force.
CREATE OR REPLACE VIEW internal.asked AS
SELECT questions.model, questions.mode, questions.request, items.*
FROM internal.questions AS questions
JOIN internal.setups AS setups USING (release, model, setup)
JOIN internal.benchmark_items AS items USING (release, item_id, version)
LEFT JOIN internal.prompts AS in_force ON in_force.release = questions.release
WHERE setups.prompts IS NULL OR setups.prompts = in_force.prompts;
