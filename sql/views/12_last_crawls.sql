-- The last crawl of each site that is still in the settings.
CREATE OR REPLACE VIEW internal.last_crawls AS
SELECT crawls.*
FROM internal.crawls AS crawls
JOIN internal.sources USING (source)
WHERE list_contains(sites, site)
QUALIFY row_number() OVER (PARTITION BY source, site ORDER BY stored_at DESC) = 1;
