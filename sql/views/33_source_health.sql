-- How the last crawl of a source went.
-- source: The source's name.
-- state: ok or failing.
-- problem: What is wrong, if anything.
-- incidents: How many incidents are stored.
-- newest_incident: When the newest one began.
-- last_crawl: When the source was last tried.
CREATE OR REPLACE VIEW source_health AS
WITH last_crawls AS (
    SELECT * FROM internal.crawls
    QUALIFY row_number() OVER (PARTITION BY source, site ORDER BY crawled_at DESC) = 1
),
tried AS (
    SELECT source, max(crawled_at) AS last_crawl, string_agg(error, ' ' ORDER BY site) AS problem
    FROM last_crawls
    GROUP BY ALL
),
stored AS (
    SELECT source, count(*) AS incidents, max(started_at) AS newest_incident
    FROM internal.current_revisions
    GROUP BY ALL
)
SELECT
    source,
    CASE WHEN problem IS NULL THEN 'ok' ELSE 'failing' END AS state,
    problem,
    coalesce(incidents, 0) AS incidents,
    newest_incident,
    last_crawl
FROM internal.sources
LEFT JOIN tried USING (source)
LEFT JOIN stored USING (source);
