-- name: open
SELECT
    key, batch_id, run, state, asked_without, date_diff('hour', created_at, now()) // 24 AS days,
    ARRAY(
        SELECT request FROM internal.batch_requests AS its WHERE its.key = batches.key AND is_discarded
    ) AS discarded
FROM internal.batches
WHERE model = $model AND closed_at IS NULL
ORDER BY created_at;

-- name: models
SELECT model, bool_or(closed_at IS NULL) AS has_open FROM internal.batches GROUP BY ALL;

-- name: known
SELECT id AS home, ARRAY(SELECT key FROM internal.batches) AS keys FROM internal.home;

-- name: search_again
UPDATE internal.home SET was_restored = true;
DELETE FROM internal.batch_searches;

-- name: must_search
-- Whether the model's server may have batches that a restore made the store forget.
SELECT was_restored AND $model NOT IN (FROM internal.batch_searches)
    AND ($uses_batches OR $model IN (SELECT model FROM internal.batches))
FROM internal.home;

-- name: discard
UPDATE internal.batch_requests SET is_discarded = true
WHERE request IN (SELECT unnest($requests::TEXT[]));

-- name: adopt
-- Take over the open batches of these requests, if their model is no longer enabled.
UPDATE internal.batches SET model = $model
WHERE closed_at IS NULL
    AND model NOT IN (SELECT unnest($enabled::TEXT[]))
    AND key IN (
        SELECT key FROM internal.batch_requests WHERE request IN (SELECT unnest($requests::TEXT[]))
    );

-- name: awaited
SELECT request FROM internal.batch_requests JOIN internal.batches USING (key)
WHERE closed_at IS NULL AND NOT is_discarded;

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
    SELECT *, state = 'queue_full' AND closed_at BETWEEN now() - INTERVAL 7 DAY AND now() AS was_full
    FROM internal.batches
    WHERE model = $model
);
