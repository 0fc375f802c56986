-- The newest question on an input, under the model's setup and the prompts in force. It needs no item.
CREATE OR REPLACE VIEW internal.active_questions AS
SELECT
    questions.rowid AS question, questions.release, model, mode, item_id, input_hash, request,
    asked_at
FROM internal.questions AS questions
JOIN internal.setups AS setups USING (release, model, setup)
LEFT JOIN internal.prompts AS in_force ON in_force.release = questions.release
WHERE (setups.prompts IS NULL OR setups.prompts = in_force.prompts)
    AND (setups.prompts IS NULL OR mode <> 'icl' OR setups.only_older = in_force.only_older)
    AND (
        questions.release <> '@forecasts'
        OR (model, item_id) IN (SELECT (model, item_id) FROM internal.counted_seals)
    )
QUALIFY asked_at = max(asked_at) OVER (
    PARTITION BY questions.release, model, mode, item_id, input_hash
);
