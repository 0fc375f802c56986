-- A refresh that ran to its end, with how many of its parts failed.
CREATE TABLE internal.refreshes (
    started_at TIMESTAMPTZ PRIMARY KEY,
    finished_at TIMESTAMPTZ NOT NULL DEFAULT now(),
    failures INTEGER NOT NULL
);
