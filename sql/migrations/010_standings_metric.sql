-- What the published leaderboard ranked by.
ALTER TABLE internal.standings ADD COLUMN metric TEXT DEFAULT 'rouge_l';
