-- The answers with the highest ROUGE-L that a judge or a person found wrong.
SELECT model, top1 AS rouge_l, verdict, text AS answer, reference, mode, author, item_id
FROM verdicts
JOIN scores USING (model, mode, item_id)
JOIN predictions USING (model, mode, item_id)
JOIN items USING (item_id)
WHERE NOT correct AND metric = 'rouge_l' AND rank = 1
ORDER BY rouge_l DESC, model, mode, item_id, author
LIMIT 20;
