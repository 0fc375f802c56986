-- A source's date, as its last crawl read it. So a wrong one lasts only until the next crawl.
CREATE OR REPLACE VIEW internal.todays AS
SELECT source, arg_max(site_date, (stored_at, site_date)) AS today FROM internal.crawls GROUP BY ALL;
