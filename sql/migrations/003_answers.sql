-- A model as it was last evaluated.
CREATE TABLE internal.models (
    model TEXT PRIMARY KEY,
    is_baseline BOOLEAN NOT NULL,
    open_weights BOOLEAN NOT NULL,
    cutoff DATE
);

-- The setup in force: a hash of the model's configuration and the prompts. Results of
-- different setups are never shown together. `release` is '' for the current data.
CREATE TABLE internal.setups (
    release TEXT NOT NULL,
    model TEXT NOT NULL,
    setup TEXT NOT NULL,
    PRIMARY KEY (release, model)
);

-- Which request puts one version of an item to a model.
CREATE TABLE internal.questions (
    release TEXT NOT NULL,
    model TEXT NOT NULL,
    setup TEXT NOT NULL,
    mode TEXT NOT NULL,
    item_id TEXT NOT NULL,
    version TEXT NOT NULL,
    request TEXT NOT NULL,
    PRIMARY KEY (release, model, setup, mode, item_id, version)
);

-- The ranked answers of the requests that are complete. `ranked_by` is logprob, agreement or order.
CREATE TABLE internal.answers (
    request TEXT NOT NULL,
    sample INTEGER NOT NULL,
    rank INTEGER NOT NULL,
    ranked_by TEXT NOT NULL,
    text TEXT NOT NULL,
    answer_hash TEXT NOT NULL,
    words INTEGER NOT NULL,
    confidence DOUBLE,
    outcome TEXT NOT NULL,
    PRIMARY KEY (request, sample)
);

-- What a model was paid for. `purpose` is a mode, or label, condense or judge.
CREATE TABLE internal.usage (
    model TEXT NOT NULL,
    purpose TEXT NOT NULL,
    request TEXT NOT NULL,
    used_at TIMESTAMPTZ NOT NULL DEFAULT now(),
    prompt_tokens BIGINT NOT NULL,
    cached_tokens BIGINT NOT NULL,
    completion_tokens BIGINT NOT NULL,
    dollars DOUBLE NOT NULL
);
