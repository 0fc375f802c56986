-- How long a call took. Earlier versions and batches kept no record.
ALTER TABLE internal.usage ADD COLUMN seconds DOUBLE;

-- What an agent did on the way to the answer that is stored under `request`. `call` is the turn's
-- own request, which a Python function's turns lack.
CREATE TABLE internal.turns (
    request TEXT NOT NULL,
    turn INTEGER NOT NULL,
    step TEXT NOT NULL,
    argument TEXT NOT NULL,
    result TEXT,
    call TEXT,
    PRIMARY KEY (request, turn)
);

-- All that an answer's author was told of the incident, where that is more than the item's input.
-- A judge reads it, and stores its verdict under `context`. `steps` is how many an agent had.
CREATE TABLE internal.briefings (
    request TEXT PRIMARY KEY,
    text TEXT NOT NULL,
    context TEXT NOT NULL,
    steps INTEGER
);

-- The steps in force. Agents that had another number share no board.
CREATE TABLE internal.step_limits (release TEXT PRIMARY KEY, steps INTEGER NOT NULL);
