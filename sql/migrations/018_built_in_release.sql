-- The release that ships in the package is stored as any other, and again when the package's changes.
ALTER TABLE internal.releases ADD COLUMN built_in BOOLEAN DEFAULT false;
ALTER TABLE internal.release_items ADD COLUMN findings STRUCT(topic TEXT, text TEXT)[];
