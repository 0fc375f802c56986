-- The answers with the highest scores that a judge or a person found wrong.
SELECT model, top1 AS score, verdict, text AS answer, reference, mode, author, item_id
FROM verdicts
JOIN scores USING (model, mode, item_id)
JOIN predictions USING (model, mode, item_id)
JOIN items USING (item_id)
WHERE NOT correct AND metric = $metric AND rank = 1
ORDER BY score DESC, model, mode, item_id, author
LIMIT 20;
