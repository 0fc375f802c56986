-- The twenty newest incidents that have a root cause.
SELECT items.started_at::DATE AS day, source, title, reference AS root_cause, url
FROM items
JOIN incidents USING (source, incident_id)
WHERE task = 'root_cause'
ORDER BY items.started_at DESC, item_id
LIMIT 20;
