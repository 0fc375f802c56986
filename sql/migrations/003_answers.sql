-- A model as it was last evaluated.
CREATE TABLE internal.models (
    model TEXT PRIMARY KEY,
    is_baseline BOOLEAN NOT NULL,
    open_weights BOOLEAN NOT NULL,
    cutoff DATE,
    context_length INTEGER
);

-- The retirements that the operator has been told of.
CREATE TABLE internal.retirements (model TEXT PRIMARY KEY);

-- The prompts in force, as a hash. `release` is '' for the current data.
CREATE TABLE internal.prompts (
    release TEXT PRIMARY KEY,
    prompts TEXT NOT NULL
);

-- A model's setup in force: a hash of its configuration, the prompts and the rules for examples.
-- Results of different setups are never shown together. `prompts` is NULL if it read none of ours.
CREATE TABLE internal.setups (
    release TEXT NOT NULL,
    model TEXT NOT NULL,
    setup TEXT NOT NULL,
    prompts TEXT,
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
    unlikely_tokens INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (request, sample)
);

-- The answers so far of the requests that need more.
CREATE TABLE internal.unranked_answers (
    request TEXT NOT NULL,
    sample INTEGER NOT NULL,
    text TEXT NOT NULL,
    confidence DOUBLE,
    outcome TEXT NOT NULL,
    unlikely_tokens INTEGER NOT NULL,
    PRIMARY KEY (request, sample)
);

-- The examples that an item's input was given under some rules, as they read then. Rank 1 is nearest.
CREATE TABLE internal.examples (
    item_id TEXT NOT NULL,
    input_hash TEXT NOT NULL,
    rules TEXT NOT NULL,
    rank INTEGER NOT NULL,
    example_id TEXT NOT NULL,
    version TEXT NOT NULL,
    PRIMARY KEY (item_id, input_hash, rules, rank)
);

-- What one call was paid for. `purpose` is a mode, or label, condense or judge.
CREATE TABLE internal.usage (
    call_id UUID PRIMARY KEY DEFAULT uuid(),
    model TEXT NOT NULL,
    purpose TEXT NOT NULL,
    request TEXT NOT NULL,
    run TEXT,
    used_at TIMESTAMPTZ NOT NULL DEFAULT now(),
    prompt_tokens BIGINT NOT NULL,
    cached_tokens BIGINT NOT NULL,
    completion_tokens BIGINT NOT NULL,
    dollars DOUBLE NOT NULL
);
