-- What a model used on one day for one purpose, as its server reported it.
-- model: The model's name.
-- purpose: A mode, or forecast, label, judge or check; before 0.3.0 also condense.
-- day: The day, in UTC.
-- calls: Calls that gave answers; an item can take several.
-- prompt_tokens: Tokens read, the cached ones included.
-- cached_tokens: Tokens read at the cached price.
-- completion_tokens: Tokens written, thinking included.
-- dollars: At the model's prices on that day; 0 for a model that has none.
CREATE OR REPLACE VIEW costs AS
SELECT
    model,
    purpose,
    (used_at AT TIME ZONE 'UTC')::DATE AS day,
    count(*) AS calls,
    sum(prompt_tokens)::BIGINT AS prompt_tokens,
    sum(cached_tokens)::BIGINT AS cached_tokens,
    sum(completion_tokens)::BIGINT AS completion_tokens,
    sum(dollars) AS dollars
FROM internal.usage
GROUP BY ALL;
