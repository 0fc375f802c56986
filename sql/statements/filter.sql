-- name: choose
-- Working out the current items is the slow part of a small store's query, so it is done once.
-- `place` is an item's turn to be asked. `position` follows from the ids alone, so that resampling
-- is the same in every home.
CREATE OR REPLACE TEMP TABLE chosen_items AS
WITH candidates AS (
    SELECT
        * EXCLUDE (input, reference),
        started_at::DATE AS day,
        (task, CASE WHEN private THEN source END) AS board,
        row_number() OVER (
            ORDER BY
                CASE WHEN $sample::BIGINT IS NOT NULL THEN sha256('sample/' || item_id) END,
                started_at DESC NULLS LAST,
                item_id
        ) AS place
    FROM internal.benchmark_items
    WHERE release = $release
        AND (len($sources::TEXT[]) = 0 OR source IN $sources::TEXT[]
            OR 'all' IN $sources::TEXT[] AND NOT private)
        AND ($task IS NULL OR task = $task)
        AND ($mode IS DISTINCT FROM 'icl' OR split = 'test' OR source IN $leave_one_out::TEXT[])
        AND (coalesce($mode NOT IN ('evidence', 'agent'), true) OR (source, incident_id) IN (
            SELECT (source, incident_id)
            FROM internal.evidence
            WHERE release = $release AND $mode IN ('evidence', 'agent')
        ))
        AND ($split IS NULL OR split = $split)
        AND ($since IS NULL OR started_at::DATE >= $since)
),
drawn AS (
    FROM candidates
    QUALIFY coalesce(row_number() OVER (PARTITION BY board ORDER BY place) <= $sample::BIGINT, true)
),
-- These come after the draw, so that they can break down a sample that was asked without them.
narrowed AS (
    FROM drawn
    WHERE (len($tiers::TEXT[]) = 0 OR tier IN $tiers::TEXT[])
        AND ($failure_type IS NULL OR failure_type = $failure_type)
        AND ($until IS NULL OR day <= $until)
    QUALIFY coalesce(row_number() OVER (PARTITION BY board ORDER BY place) <= $limit::BIGINT, true)
)
SELECT row_number() OVER (ORDER BY item_id) - 1 AS position, * EXCLUDE (board) FROM narrowed;

-- name: chosen
SELECT item_id FROM chosen_items ORDER BY place;

-- name: pools_asked
SELECT DISTINCT source FROM internal.asked WHERE release = $release AND mode = 'icl' AND split = 'pool';

-- name: stand_ins
-- The releases of a home that has no items of its own: those that it was given first.
SELECT release
FROM internal.releases
WHERE NOT EXISTS (FROM internal.current_items)
ORDER BY built_in, stored_at DESC, release;

-- name: names
SELECT
    (SELECT coalesce(list(release), []) FROM internal.releases) AS release,
    (
        SELECT coalesce(list(source), [])
        FROM (
            SELECT source FROM internal.sources
            UNION
            SELECT source FROM internal.release_items WHERE release = $release
        )
    ) AS source,
    (
        SELECT coalesce(list(failure_type) FILTER (failure_type IS NOT NULL), [])
        FROM (
            SELECT failure_type FROM internal.proposals
            UNION
            SELECT failure_type FROM internal.release_items WHERE release = $release
        )
    ) AS "failure type";
