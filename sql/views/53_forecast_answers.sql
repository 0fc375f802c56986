-- A model's answer to a forecast, with its state.
CREATE OR REPLACE VIEW internal.forecast_answers AS
WITH asked AS (
    SELECT
        model, item_id,
        coalesce(any_value(seals.request), arg_max(questions.request, asked_at)) AS request
    FROM internal.questions AS questions
    LEFT JOIN internal.seals AS seals USING (model, item_id)
    WHERE release = '@forecasts'
    GROUP BY ALL
)
SELECT
    model, asked.request, items.*, sealed_at,
    CASE
        WHEN is_late THEN 'late'
        WHEN is_void THEN 'void'
        WHEN version IS NOT NULL AND report_hash IN unstated_in THEN 'resolved'
        WHEN version IS NOT NULL THEN 'late'
        WHEN today > made_on + INTERVAL 60 DAY THEN 'expired'
        WHEN sealed_at IS NOT NULL THEN 'sealed'
        ELSE 'waiting'
    END AS state
FROM asked
SEMI JOIN internal.answers USING (request)
JOIN internal.forecast_items AS items USING (item_id)
LEFT JOIN internal.seals USING (model, item_id)
LEFT JOIN internal.todays USING (source);
