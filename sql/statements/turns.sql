-- name: forget_later
DELETE FROM internal.turns
USING (SELECT unnest($requests::TEXT[]) AS key, unnest($lengths::INTEGER[]) AS length)
WHERE request = key AND turn > length;

-- name: of_items
SELECT item_id, model, step, argument, result
FROM main.turns
WHERE release = $release AND step <> 'answer' AND coalesce(item_id = $item, true)
ORDER BY turn;
