-- A question in force with the item that has its input, and so with the reference to score it against.
CREATE OR REPLACE VIEW internal.asked AS
SELECT
    questions.model, questions.mode, questions.request,
    items.* REPLACE (coalesce(told_context, context) AS context)
FROM internal.active_questions AS questions
JOIN internal.benchmark_items AS items USING (release, item_id, input_hash);
