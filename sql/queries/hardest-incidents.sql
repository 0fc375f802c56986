-- The items on which even the best model's first answer is furthest from the vendor's.
SELECT source, task, title, max(top1) AS best_score, count(DISTINCT model) AS models, url
FROM scores
JOIN incidents USING (source, incident_id)
WHERE metric = $metric
GROUP BY item_id, source, task, title, url
ORDER BY best_score, item_id
LIMIT 20;
