-- The newest question on an input, under the model's setup and the prompts in force. It needs no item.
-- told_context: What takes the place of the item's context, if the model was told more than the input.
CREATE OR REPLACE VIEW internal.active_questions AS
SELECT
    questions.rowid AS question, questions.release, model, mode, item_id, input_hash, request,
    asked_at, briefings.context AS told_context
FROM internal.questions AS questions
JOIN internal.setups AS setups USING (release, model, setup)
LEFT JOIN internal.prompts AS in_force ON in_force.release = questions.release
LEFT JOIN internal.briefings AS briefings USING (request)
LEFT JOIN internal.step_limits AS limits ON limits.release = questions.release
WHERE (setups.prompts IS NULL OR setups.prompts = in_force.prompts)
    AND coalesce(briefings.steps = limits.steps, true)
    AND (setups.prompts IS NULL OR mode <> 'icl' OR setups.only_older = in_force.only_older)
    AND (
        questions.release <> '@forecasts'
        OR (model, item_id, request) IN (SELECT (model, item_id, request) FROM internal.counted_seals)
    )
QUALIFY asked_at = max(asked_at) OVER (
    PARTITION BY questions.release, model, mode, item_id, input_hash
);
