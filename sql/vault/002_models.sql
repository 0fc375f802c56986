-- What a model thought before one of its answers.
CREATE TABLE internal.thoughts (
    request TEXT NOT NULL,
    sample INTEGER NOT NULL,
    thinking TEXT NOT NULL,
    PRIMARY KEY (request, sample)
);

-- A text's unit vector, as float32.
CREATE TABLE internal.embeddings (
    encoder TEXT NOT NULL,
    text_hash TEXT NOT NULL,
    vector BLOB NOT NULL,
    PRIMARY KEY (encoder, text_hash)
);
