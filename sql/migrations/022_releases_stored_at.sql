-- When a release came into this home, which for an imported one is later than it was frozen.
ALTER TABLE internal.releases ADD COLUMN stored_at TIMESTAMPTZ;
