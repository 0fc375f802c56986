-- What the answers under a request used, in all its calls or, for an agent, in all its turns.
CREATE OR REPLACE VIEW internal.bills AS
SELECT
    coalesce(turns.request, usage.request) AS request,
    sum(prompt_tokens) AS prompt_tokens, sum(completion_tokens) AS completion_tokens,
    sum(dollars) AS dollars, sum(seconds) AS seconds
FROM internal.usage AS usage
LEFT JOIN internal.turns AS turns ON turns.call = usage.request
GROUP BY ALL;
