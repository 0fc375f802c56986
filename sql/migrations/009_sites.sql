-- The site that showed the revision. NULL for an import, and for what an earlier version stored.
ALTER TABLE internal.revisions ADD COLUMN site TEXT;

-- NULL until the revision is next checked.
ALTER TABLE internal.checks ADD COLUMN is_english BOOLEAN;

-- The message about a period whose incidents the site had stopped showing before this crawl.
ALTER TABLE internal.crawls ADD COLUMN gap TEXT;
