-- name: incidents
-- The rows of every suite hold measures of the text. The report is only for finding its language.
SELECT
    source,
    incident_id,
    revision,
    nullif(url, '') AS url,
    coalesce(length(title), 0) AS title_length,
    started_at IS NULL AND NOT coalesce(private, false) AS lacks_start,
    year(started_at) AS start_year,
    datediff('minute', started_at, ended_at) AS minutes,
    length(report) - coalesce(length(title), 0) AS body_length,
    length(report) AS report_length,
    coalesce(report, '') AS report
FROM internal.current_revisions
LEFT JOIN internal.sources USING (source)
WHERE suite_hash IS DISTINCT FROM $suite_hash OR is_english IS NULL;

-- name: sources
-- Each working site against its own history. Time moves by the week, so that a quiet night
-- seldom changes these rows, and so seldom has to check them.
WITH posts AS (
    SELECT
        source,
        site,
        started_at::DATE AS day,
        greatest(date_trunc('week', site_date)::DATE, max(day) OVER history) - day AS age,
        day - lag(day) OVER (history ORDER BY day) AS gap,
        row_number() OVER (history ORDER BY day DESC) AS recency
    FROM internal.last_crawls
    JOIN internal.site_incidents USING (source, site)
    -- A site with no page that is read every crawl is an archive, and is expected to be silent.
    ANTI JOIN (
        SELECT source, site FROM internal.pages GROUP BY ALL HAVING NOT bool_or(every_crawl)
    ) USING (source, site)
    WHERE error IS NULL AND started_at <= site_date
    WINDOW history AS (PARTITION BY source, site)
),
counts AS (
    SELECT
        source,
        site,
        max(day) AS newest,
        min(age) AS silent_days,
        CASE WHEN count(*) >= 5 THEN
            least(greatest(2 * max(gap) FILTER (recency <= 50), 30), 548)
        END AS longest_silence,
        max(age) AS history_days,
        count(*) FILTER (age < 30) AS last_month,
        count(*) FILTER (age < 90) AS last_quarter,
        map_values(histogram(age // 30) FILTER (age >= 30)) AS months,
        map_values(histogram(age // 90) FILTER (age BETWEEN 90 AND 449)) AS quarters
    FROM posts
    GROUP BY ALL
)
SELECT
    source,
    site,
    newest::TEXT AS newest,
    silent_days,
    longest_silence,
    last_month,
    CASE WHEN history_days >= 180 THEN 2 * list_max(months) + 10 END AS most_in_month,
    last_quarter,
    CASE WHEN len(quarters) = 4 AND list_min(quarters) >= 12 AND silent_days <= longest_silence THEN
        list_min(quarters) // 4
    END AS fewest_in_quarter
FROM counts
ORDER BY source, site;

-- name: items
SELECT
    source,
    item_id,
    -- A private id may be a file's name, and messages go into alerts.
    CASE WHEN private THEN 'item ' || item_id ELSE incident_id END AS incident_id,
    task,
    length(trim(input)) AS input_length,
    length(trim(reference)) AS reference_length,
    trim(reference) <> '' AND contains(lower(input), lower(reference)) AS input_holds_reference,
    count(DISTINCT split) OVER (PARTITION BY source, items.incident_id) AS splits
FROM internal.current_items AS items
ORDER BY ALL;

-- name: scores
-- A metric that scores only the first answer has no Top5.
SELECT
    source,
    model,
    metric,
    count(*) AS scores,
    count(*) FILTER (NOT coalesce(isfinite(top1 + coalesce(top5, 0)), false)) AS not_numbers,
    round(min(top1) FILTER (isfinite(top1)), 3) AS lowest,
    round(max(greatest(top1, top5)) FILTER (isfinite(greatest(top1, top5))), 3) AS highest,
    round(min(top5 - top1) FILTER (isfinite(top5 - top1)), 3) AS least_gain
FROM scores
GROUP BY ALL
ORDER BY ALL;

-- name: last_hash
SELECT arg_max(data_hash, stored_at) FROM internal.validations WHERE suite = $suite;

-- name: findings
SELECT source, kind, message FROM internal.findings WHERE suite = $suite ORDER BY ALL;

-- name: forget_findings
DELETE FROM internal.findings WHERE suite = $suite;

-- name: private_sources
SELECT source FROM internal.sources WHERE private;

-- name: unchecked_sources
SELECT DISTINCT source FROM internal.current_revisions WHERE suite_hash IS NULL ORDER BY source;

-- name: last_results
-- For the site, so without the counts of rows, which include those of private sources.
SELECT suite, validated_at, expectation, failed = 0 AS is_met
FROM internal.validations
QUALIFY stored_at = max(stored_at) OVER (PARTITION BY suite)
ORDER BY suite, expectation;

-- name: public_findings
SELECT suite, source, message
FROM internal.findings
SEMI JOIN (SELECT source FROM internal.sources WHERE NOT private) USING (source)
ORDER BY ALL;
