-- name: open
SELECT key, batch_id, run, state, asked_without, date_diff('hour', created_at, now()) // 24 AS days
FROM internal.batches
WHERE model = $model AND closed_at IS NULL
ORDER BY created_at;

-- name: adopt
-- Take over the open batches of these requests, if their model is no longer enabled.
UPDATE internal.batches SET model = $model
WHERE closed_at IS NULL
    AND model NOT IN (SELECT unnest($enabled::TEXT[]))
    AND key IN (
        SELECT key FROM internal.batch_requests WHERE request IN (SELECT unnest($requests::TEXT[]))
    );

-- name: awaited
SELECT request FROM internal.batch_requests JOIN internal.batches USING (key) WHERE closed_at IS NULL;

-- name: requests
SELECT request, purpose, samples, max_tokens FROM internal.batch_requests WHERE key = $key;

-- name: note
UPDATE internal.batches SET batch_id = $batch_id, state = $state WHERE key = $key;

-- name: close
UPDATE internal.batches SET state = $state, closed_at = now() WHERE key = $key;

-- name: room
-- How many more requests may be queued: NULL, unless the account's queue was lately found full.
SELECT CASE WHEN count(*) FILTER (was_full) > 0 THEN greatest(
    0,
    greatest(1, min(requests) FILTER (was_full) // 2)
    - coalesce(sum(requests) FILTER (closed_at IS NULL), 0)
) END
FROM (
    SELECT *, state = 'queue_full' AND closed_at > now() - INTERVAL 7 DAY AS was_full
    FROM internal.batches
    WHERE model = $model
);
