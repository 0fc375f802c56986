-- Who may sign in. `token_hash` is the SHA-256 of the token in their link, and NULL once revoked.
CREATE TABLE internal.annotators (
    name TEXT PRIMARY KEY,
    token_hash TEXT,
    added_at TIMESTAMPTZ NOT NULL DEFAULT now()
);
