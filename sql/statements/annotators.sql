-- name: everyone
SELECT name, token_hash, added_at FROM internal.annotators ORDER BY name;

-- name: revoke
UPDATE internal.annotators SET token_hash = NULL WHERE name = $name;

-- name: counts
SELECT annotator, count(*) FILTER (job = 'annotate') AS annotations, count(*) FILTER (job = 'review') AS reviews
FROM (
    SELECT annotator, 'annotate' AS job FROM internal.annotations
    UNION ALL
    SELECT author, 'review' FROM internal.reviews
)
GROUP BY ALL;
