-- The servers that a name has asked under a configuration. Both are hashes.
CREATE TABLE internal.servers (
    configuration TEXT NOT NULL,
    model TEXT NOT NULL,
    server TEXT NOT NULL,
    PRIMARY KEY (configuration, model, server)
);

-- The protocol's parameters that the server refused, such as 'temperature, logprobs'. Earlier
-- versions kept no record, so their answers name none.
ALTER TABLE internal.answers ADD COLUMN asked_without TEXT DEFAULT '';
ALTER TABLE internal.unranked_answers ADD COLUMN asked_without TEXT DEFAULT '';
ALTER TABLE internal.batches ADD COLUMN asked_without TEXT DEFAULT '';

-- Whether examples had to begin before their item. Answers under the other rule share no board.
ALTER TABLE internal.setups ADD COLUMN only_older BOOLEAN DEFAULT false;
ALTER TABLE internal.prompts ADD COLUMN only_older BOOLEAN DEFAULT false;
