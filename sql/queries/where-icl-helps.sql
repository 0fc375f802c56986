-- What examples add to each model's score, by task and source, on the same items.
SELECT
    model,
    task,
    source,
    count(*) AS items,
    avg(alone.top1) AS zero_shot,
    avg(helped.top1) AS icl,
    avg(helped.top1 - alone.top1) AS gain
FROM scores AS alone
JOIN scores AS helped USING (model, item_id, task, source, metric)
WHERE metric = $metric AND alone.mode = 'zero-shot' AND helped.mode = 'icl'
GROUP BY ALL
ORDER BY gain DESC, model, task, source;
