-- name: last_publication
SELECT night, results FROM internal.nights ORDER BY night DESC LIMIT 1;

-- name: add_publication
INSERT INTO internal.nights (night, results, stored_at)
SELECT coalesce(max(night), 0) + 1, $results, $now FROM internal.nights
RETURNING night;

-- name: add_item_changes
INSERT INTO internal.item_changes BY NAME
WITH latest AS (
    SELECT * FROM internal.item_changes
    QUALIFY row_number() OVER (PARTITION BY item_id ORDER BY night DESC) = 1
),
published AS (
    SELECT * FROM latest WHERE change <> 'removed'
),
newer AS (
    SELECT item_id, version, source, incident_id, task, title
    FROM internal.public_items
    WHERE release = ''
)
SELECT $night AS night, if(published.version IS NULL, 'added', 'changed') AS change, newer.*
FROM newer
LEFT JOIN published USING (item_id)
WHERE published.version IS DISTINCT FROM newer.version
UNION ALL BY NAME
SELECT * REPLACE ($night AS night, 'removed' AS change)
FROM published
ANTI JOIN newer USING (item_id);

-- name: publications
SELECT
    night AS number,
    published_at,
    count(*) FILTER (change = 'added') AS added,
    count(*) FILTER (change = 'changed') AS changed,
    count(*) FILTER (change = 'removed') AS removed
FROM internal.nights
LEFT JOIN internal.item_changes USING (night)
GROUP BY ALL
ORDER BY number DESC
LIMIT $count;

-- name: moves
-- A score has moved when the leaderboard, which shows one decimal, shows another. Scores by
-- different metrics are never compared: when the board's metric changes, every model is new.
WITH newer AS (
    SELECT standings.* FROM internal.standings JOIN internal.nights USING (results)
    WHERE night = $night
),
before AS (
    SELECT standings.* FROM internal.standings JOIN internal.nights USING (results)
    WHERE night = $night - 1 AND NOT EXISTS (FROM newer WHERE newer.metric <> standings.metric)
)
SELECT
    task,
    mode,
    model,
    CASE
        WHEN before.top1 IS NULL THEN 'new'
        WHEN newer.top1 IS NULL THEN 'gone'
        WHEN newer.rank < before.rank THEN 'up'
        WHEN newer.rank > before.rank THEN 'down'
        WHEN newer.rank IS NULL AND before.rank IS NOT NULL THEN 'unranked'
        WHEN newer.rank IS NOT NULL AND before.rank IS NULL THEN 'ranked'
        WHEN format('{:.1f}', newer.top1) <> format('{:.1f}', before.top1) THEN 'score'
    END AS change,
    before.rank AS rank_before,
    newer.rank,
    before.top1 AS top1_before,
    newer.top1,
    newer.items,
    metric,
    coalesce(is_baseline, false) AS is_baseline,
    CASE
        WHEN imported THEN 'imported'
        WHEN own_answers IS NOT NULL OR list_contains(own_prompts, task) THEN 'own settings'
    END AS marks
FROM newer
FULL JOIN before USING (task, mode, model, metric)
LEFT JOIN (FROM internal.entrants WHERE release = '') USING (model)
WHERE change IS NOT NULL
ORDER BY task DESC, mode DESC, newer.rank, model;

-- name: incidents
WITH published AS (
    SELECT source, incident_id FROM internal.item_changes
    QUALIFY row_number() OVER (PARTITION BY item_id ORDER BY night DESC) = 1 AND change <> 'removed'
)
SELECT
    change,
    source,
    incident_id,
    any_value(changes.title) AS title,
    any_value(started_at) AS began,
    list(task ORDER BY task DESC) AS tasks,
    (source, incident_id) IN (SELECT (source, incident_id) FROM published) AS has_page
FROM internal.item_changes AS changes
LEFT JOIN internal.current_revisions USING (source, incident_id)
WHERE night = $night
GROUP BY change, source, incident_id
ORDER BY change, began DESC, source, incident_id
LIMIT $count;

-- name: releases
-- Those that came after the night before this one. A night that is yet to come has the latest.
SELECT release, imported
FROM (SELECT release, imported, stored_at AS came_at FROM internal.releases WHERE NOT built_in)
WHERE $night = 1 + (SELECT count(*) FROM internal.nights WHERE stored_at < came_at)
ORDER BY came_at DESC;

-- name: resolved_forecasts
WITH resolved AS (
    SELECT item_id, min(recorded_at) AS came_at
    FROM internal.resolutions
    SEMI JOIN internal.counted_seals USING (item_id)
    WHERE version IS NOT NULL
    GROUP BY ALL
)
SELECT source, incident_id, any_value(title) AS title, list(task ORDER BY task DESC) AS tasks
FROM resolved
JOIN internal.forecast_inputs USING (item_id)
LEFT JOIN internal.current_revisions USING (source, incident_id)
WHERE $night = 1 + (SELECT count(*) FROM internal.nights WHERE stored_at < came_at)
GROUP BY source, incident_id
ORDER BY source, incident_id;

-- name: failing_sources
-- Those of which a site had failed at its last crawl before that night.
SELECT DISTINCT source
FROM internal.crawls
JOIN internal.sources USING (source)
WHERE NOT private AND list_contains(sites, site)
    AND stored_at <= (SELECT stored_at FROM internal.nights WHERE night = $night)
QUALIFY row_number() OVER (PARTITION BY source, site ORDER BY stored_at DESC) = 1
    AND error IS NOT NULL
ORDER BY source;
