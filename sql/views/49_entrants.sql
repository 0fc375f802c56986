-- A model that has a setup in force, and what sets its answers apart from the protocol's.
CREATE OR REPLACE VIEW internal.entrants AS
SELECT
    release, model, is_baseline, open_weights, cutoff, setup = 'imported' AS imported, own_answers,
    coalesce(own_prompts, []) AS own_prompts
FROM internal.setups
JOIN internal.models USING (model);
