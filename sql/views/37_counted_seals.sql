-- A seal that counts: its forecast has a reference, which the report that it read did not hold.
CREATE OR REPLACE VIEW internal.counted_seals AS
SELECT model, item_id, request
FROM internal.seals
JOIN internal.forecast_items USING (item_id)
WHERE version IS NOT NULL AND NOT is_void AND NOT is_late AND report_hash IN unstated_in;
