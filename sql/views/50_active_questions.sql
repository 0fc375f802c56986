-- A question under the model's setup and the prompts in force, whether or not its item is current.
CREATE OR REPLACE VIEW internal.active_questions AS
SELECT questions.rowid AS question, questions.release, model, mode, item_id, version, request
FROM internal.questions AS questions
JOIN internal.setups AS setups USING (release, model, setup)
LEFT JOIN internal.prompts AS in_force ON in_force.release = questions.release
WHERE setups.prompts IS NULL OR setups.prompts = in_force.prompts;
