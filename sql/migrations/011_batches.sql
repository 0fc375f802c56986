-- A batch at a model's server. It is stored before it is created, so `batch_id` is NULL at first.
-- `state` is the server's, or creating, never_created, lost or queue_full. `dollars` is the most
-- that it can cost, which counted against the budget of `run`.
CREATE TABLE internal.batches (
    key TEXT PRIMARY KEY,
    model TEXT NOT NULL,
    run TEXT,
    batch_id TEXT,
    state TEXT NOT NULL DEFAULT 'creating',
    requests INTEGER NOT NULL,
    dollars DOUBLE NOT NULL,
    created_at TIMESTAMPTZ NOT NULL DEFAULT now(),
    closed_at TIMESTAMPTZ
);

-- A batch's requests, with what is needed to read their replies.
CREATE TABLE internal.batch_requests (
    key TEXT NOT NULL,
    request TEXT NOT NULL,
    purpose TEXT NOT NULL,
    samples INTEGER NOT NULL,
    max_tokens INTEGER NOT NULL,
    PRIMARY KEY (key, request)
);
