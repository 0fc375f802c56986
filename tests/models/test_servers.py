"""How servers really behave, each played on loopback and met through the real SDK."""

import gzip
import json
import pickle
import ssl
import subprocess
import threading
import time
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from cloudir.errors import CloudirError
from cloudir.models import budget
from cloudir.models.backends import generate
from cloudir.models.backends.openai.bodies import BodyBuilder
from cloudir.models.backends.openai.refusals import CallError
from cloudir.models.prices import dollars, greatest_cost
from cloudir.models.request import (
    Answer,
    Message,
    ModelError,
    Request,
    Sampling,
    SomeRequestsError,
    Usage,
    Workload,
)
from cloudir.settings.evaluation import VllmSettings
from cloudir.settings.models import BUILT_IN_MODELS, ModelSettings
from tests.support.chat_server import ChatServer, choice, completion, error, guesses, spelled


@dataclass
class Run:
    model: ModelSettings
    server: ChatServer
    replies: list
    error: CloudirError | None

    @property
    def bodies(self):
        return self.server.requests

    @property
    def complete(self):
        return [reply for reply in self.replies if reply.is_complete]

    @property
    def answers(self):
        return self.complete[0].answers


def run(respond, items=1, allowance=10, json_schema=None, **settings):
    with ChatServer(respond) as server:
        entry = {"backend": "openai", "model": "m"} | settings | {"base_url": server.url}
        model = ModelSettings(**entry)
        requests = [
            Request(f"{n:07x}", "icl", (Message("user", f"Why {n}?"),), Sampling(), json_schema)
            for n in range(items)
        ]
        replies = []
        try:
            generate(Workload("mine", model, requests, allowance, VllmSettings()), replies.extend)
        except CloudirError as failure:
            return Run(model, server, replies, failure)
    return Run(model, server, replies, None)


def run_before_another(respond, **settings):
    """No text is stored only if a later request gets some."""
    result = run(
        lambda body: (respond if is_first(body) else guesses)(body), 2, concurrency=1, **settings
    )
    result.replies.sort(key=lambda reply: reply.request)
    return result


def send(address):
    model, replies = ModelSettings(backend="openai", model="m", base_url=address), []
    request = Request("0" * 7, "icl", (Message("user", "Why?"),), Sampling())
    generate(Workload("mine", model, [request], 0, VllmSettings()), replies.extend)
    return replies[-1]


def is_first(body):
    return body["messages"][0]["content"] == "Why 0?"


def always(reply):
    return lambda body: reply


def each(one_choice):
    return lambda body: [one_choice] * body.get("n", 1)


def at_first(*replies):
    waiting = list(replies)
    return lambda body: waiting.pop(0) if waiting else guesses(body)


def refusing(is_refused, reply):
    return lambda body: reply if is_refused(body) else guesses(body)


def test_the_protocol_is_sent_in_full():
    [body] = run(guesses).bodies
    assert body == {
        "model": "m",
        "messages": [{"role": "user", "content": "Why 0?"}],
        "store": False,
        "n": 10,
        "temperature": 0.6,
        "max_tokens": 200,
        "logprobs": True,
        "top_logprobs": 1,
    }


def test_gpt_5_2_is_asked_as_it_must_be_from_the_first_call(monkeypatch):
    def is_wrong(body):
        return "max_tokens" in body or body.get("n", 1) > 8 or body["reasoning_effort"] != "none"

    monkeypatch.setenv("OPENAI_API_KEY", "sk-test")
    result = run(refusing(is_wrong, error(400, "No.")), **BUILT_IN_MODELS["gpt-5.2"])
    assert [(body["n"], body["max_completion_tokens"]) for body in result.bodies] == [
        (8, 200),
        (2, 200),
    ]


def test_a_server_that_ignores_n_is_topped_up_with_a_new_seed_each_time():
    result = run(always([choice("One")]))
    assert len(result.answers) == len({body.get("seed") for body in result.bodies}) == 10
    assert "n" not in result.bodies[-1]


@pytest.mark.parametrize(
    ("most", "reply", "calls"),
    [
        (8, error(400, "Invalid 'n': Expected a value <= 8, but got 10.", param="n"), 2),
        (1, error(400, "Unsupported parameter: 'n'.", param="n"), 10),
        (1, error(400, "Invalid n value (currently only n = 1 is supported)"), 10),
        (1, error(500, "Only one completion choice is allowed"), 10),
        (4, error(400, "n_cmpl cannot be greater than the number of slots"), 5),
        (1, (400, [{"error": {"message": "Multiple candidates is not enabled"}}]), 10),
    ],
    ids=["capped", "refused", "deepseek", "old llama.cpp", "llama.cpp", "gemini"],
)
def test_a_server_that_refuses_ten_answers_gives_them_in_several_calls(most, reply, calls):
    result = run(refusing(lambda body: body.get("n", 1) > most, reply))
    assert (len(result.answers), len(result.replies), result.error) == (10, calls, None)


@pytest.mark.parametrize(
    ("field", "message"),
    [
        ("logprobs", "Logprobs is not enabled for this model"),
        ("top_logprobs", "Invalid value for 'top_logprobs'"),
        ("temperature", "Unsupported value: 'temperature' does not support 0.6"),
        ("max_tokens", "'max_tokens' is not supported. Use 'max_completion_tokens' instead."),
    ],
)
def test_a_refused_field_is_dropped_after_one_refusal(field, message):
    result = run(refusing(lambda body: field in body, error(400, message)), items=3, concurrency=1)
    assert (len(result.complete), len(result.bodies)) == (3, 4)
    last = result.bodies[-1]
    assert last.get("max_tokens", last.get("max_completion_tokens")) == 200
    assert "logprobs" in last or "top_logprobs" not in last


@pytest.mark.parametrize("status", [400, 403, 404, 422])
@pytest.mark.parametrize("field", ["logprobs", "n", "seed", "store", "temperature"])
def test_only_the_refused_field_is_dropped_though_the_refusal_names_none(field, status):
    refusal = error(status, "No host can handle the requested parameters.")
    result = run(refusing(lambda body: field in body, refusal), items=2, samples_per_request=5)
    assert (len(result.complete), result.error) == (2, None)
    assert {"logprobs", "n", "seed", "store", "temperature"} - result.bodies[-1].keys() == {field}


@pytest.mark.parametrize("field", ["logprobs", "n", "seed", "store"])
def test_a_field_is_found_behind_a_refusal_with_no_words(field):
    result = run(refusing(lambda body: field in body, (400, b"")), samples_per_request=5)
    assert len(result.answers) == 10
    assert {"logprobs", "n", "seed", "store"} - result.bodies[-2].keys() <= {field, "seed"}


def test_fields_that_have_been_accepted_are_not_blamed_for_a_refused_prompt():
    respond = refusing(lambda body: "Why 1?" in str(body), error(400, "Bad request."))
    assert len(run(respond, items=3, concurrency=1).bodies) == 3


def test_a_field_is_found_in_a_list_of_details_whatever_the_status():
    detail = {"detail": [{"loc": ["body", "store"], "msg": "Not permitted", "input": "seed"}]}
    assert len(run(refusing(lambda body: "store" in body, (422, detail))).bodies) == 2
    for status in (401, 402, 403, 500):
        refusal = error(status, "You may not ask for logprobs.")
        assert len(run(refusing(lambda body: "logprobs" in body, refusal)).bodies) == 2


def test_a_server_that_knows_only_the_older_cap_is_given_that():
    refusal = error(400, "Unrecognized request argument: max_completion_tokens")
    respond = refusing(lambda body: "max_tokens" not in body, refusal)
    assert len(run(respond, max_tokens_field="max_completion_tokens").answers) == 10


def test_a_refused_system_message_joins_the_users():
    model = ModelSettings(backend="openai", model="m", base_url="http://localhost")
    messages = Message("system", "Be brief."), Message("user", "Why?")
    request, bodies = Request("0" * 7, "judge", messages, Sampling()), BodyBuilder("mine", model)
    assert bodies.adapt(bodies.body(request, 0), CallError(400, "System role not supported"))
    assert bodies.body(request, 0)["messages"] == [{"role": "user", "content": "Be brief.\n\nWhy?"}]


def test_a_report_that_the_server_quotes_says_nothing_about_the_cause():
    text = "Calls failed with invalid_api_key after the context window grew."
    request = Request("0" * 7, "icl", (Message("user", text),), Sampling())
    cause = CallError(400, f"Cannot take {text!r}", request=request).cause
    assert (cause.about, cause.outcome) == ("prompt", None)


def test_a_firewall_that_blocks_one_prompt_stops_no_other():
    page = 403, b"<html>Blocked for your safety. Authentication needed.</html>"
    assert len(run(refusing(is_first, page), items=9, concurrency=1).complete) == 8


@pytest.mark.parametrize(
    "message",
    [
        "Maximum context length is 4096.",
        "max_tokens=4296 cannot be greater than max_model_len=max_total_tokens=4096",
        "The request exceeds the available context size.",
        "Range of max_tokens should be [1, 2048]",
    ],
)
def test_a_cap_that_fills_the_context_is_not_the_prompts_fault(message):
    result = run(always(error(400, message)), thinking_tokens=4096)
    assert (result.replies, "Lower thinking_tokens" in str(result.error)) == ([], True)


def test_the_query_of_an_address_stays_after_the_path():
    with ChatServer() as server:
        assert send(f"{server.url}?api-version=7").is_complete
    assert server.paths == ["/v1/chat/completions?api-version=7"]


def test_a_proxy_is_used_except_for_this_machine(monkeypatch):
    with ChatServer() as proxy, ChatServer() as here:
        monkeypatch.setenv("http_proxy", proxy.url.removesuffix("/v1"))
        monkeypatch.setenv("no_proxy", "elsewhere.invalid")
        send("http://models.invalid/v1")
        send(here.url)
    assert (proxy.paths, len(here.paths)) == (["http://models.invalid/v1/chat/completions"], 1)


def test_a_companys_own_certificate_authority_is_trusted_once_named(tmp_path, monkeypatch):
    pem = tmp_path / "company.pem"
    command = (
        "openssl req -x509 -newkey ed25519 -nodes -subj /CN=x -addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run([*command.split(), "-keyout", pem, "-out", pem], check=True, capture_output=True)
    context, server = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER), ChatServer()
    context.load_cert_chain(pem)
    server.socket = context.wrap_socket(server.socket, server_side=True)
    with server:
        address = server.url.replace("http", "https")
        with pytest.raises(CloudirError, match="name its file in SSL_CERT_FILE"):
            send(address)
        monkeypatch.setenv("SSL_CERT_FILE", str(pem))
        assert send(address).is_complete


def test_a_reply_that_unpacks_beyond_the_limit_is_refused():
    packed = {"Content-Encoding": "gzip"}
    whole = json.dumps(completion(guesses({"n": 10}))).encode()
    assert len(run(always((200, gzip.compress(whole), packed))).answers) == 10
    result = run(always((200, gzip.compress(b" " * 21_000_000 + whole, 1), packed)))
    assert ("too large" in str(result.error), len(result.bodies)) == (True, 1)


def test_thinking_that_shows_only_in_the_total_is_charged_and_the_budget_learns_of_it():
    usage = {"prompt_tokens": 100, "completion_tokens": 50, "total_tokens": 5100}
    reply = 200, completion([choice("DNS")] * 10) | {"usage": usage}
    result = run(always(reply), 9, allowance=1.3, prices={"input": 0, "output": 100})
    assert [each.usage for each in result.replies] == [
        Usage(100, 0, 5000, 0, 4950)
    ] * 2  # $0.50 each


def test_a_refused_seed_is_dropped_and_vllm_gets_none():
    respond = refusing(lambda body: "seed" in body, error(400, 'Unknown name "seed"'))
    assert len(run(respond, samples_per_request=5).bodies) == 3
    assert len(run(respond, samples_per_request=5, backend="vllm").bodies) == 2


def test_a_refused_response_format_is_dropped():
    refusal = error(400, "This response_format type is unavailable now")
    result = run(refusing(lambda body: "response_format" in body, refusal), json_schema={"a": 1})
    assert len(result.answers) == 10


def test_a_refused_field_of_the_users_own_is_an_error_and_no_loop():
    result = run(always(error(400, "Bad seed", param="seed")), extra_body={"seed": 1})
    assert (len(result.bodies), type(result.error)) == (1, SomeRequestsError)


THOUGHT = [("Hm", -9.0), ("</think>", -9.0), ("\n\n", -9.0)]
SAID = [("Bad", -1.0), (" DNS", -3.0)]
PARTS = [
    {"type": "thinking", "thinking": [{"type": "text", "text": "Hm"}]},
    {"type": "text", "text": "Bad DNS"},
]
CHOICES = {
    "no logprobs": (choice("Bad DNS"), Answer("Bad DNS")),
    "null logprobs": (choice("Bad DNS") | {"logprobs": {"content": None}}, Answer("Bad DNS")),
    "marker": (
        spelled([("a", -0.1), (" b", -0.1), (" c", -9999.0), (" d", -0.1)]),
        Answer("a b c d", pytest.approx(-2.575), unlikely_tokens=1),
    ),
    "beyond JSON": (
        spelled([("a", float("-inf")), ("\ud83d", float("nan"))]),
        Answer("a?", -10, unlikely_tokens=2),
    ),
    "end of turn": (
        spelled([*SAID, ("<|im_end|>", -9.0)], content="Bad DNS"),
        Answer("Bad DNS", -2),
    ),
    "cut off, in capitals": (
        choice("Bad", finish_reason="MAX_TOKENS"),
        Answer("Bad", None, "cut_off"),
    ),
    "cut off by the context": (
        choice("Bad", finish_reason="model_length"),
        Answer("Bad", None, "cut_off"),
    ),
    "cut off, with no message": ({"finish_reason": "length"}, Answer("", outcome="cut_off")),
    "filtered behind a router": (
        choice("", finish_reason="error") | {"native_finish_reason": "PROHIBITED_CONTENT"},
        Answer("", outcome="filtered"),
    ),
    "safety": (choice(None, finish_reason="SAFETY"), Answer("", outcome="filtered")),
    "guardrail": (
        choice("No.", finish_reason="guardrail_intervened"),
        Answer("", outcome="filtered"),
    ),
    "ended by refusal": (choice("", finish_reason="refusal"), Answer("", outcome="refused")),
    "ended otherwise": (choice("Bad DNS", finish_reason="eos_token"), Answer("Bad DNS")),
    "refusal": (choice(None, refusal="I cannot."), Answer("", outcome="refused")),
    "null content": (choice(None), Answer("", outcome="empty")),
    "tool call": (choice(None, finish_reason="tool_calls"), Answer("", outcome="empty")),
    "tool call with words": (
        choice("Let me check the logs first.", tool_calls=[{"function": {"name": "logs"}}]),
        Answer("", outcome="empty"),
    ),
    "no tool call": (choice("Bad DNS", tool_calls=[]), Answer("Bad DNS")),
    "filter": (choice("Bad", finish_reason="content_filter"), Answer("", outcome="filtered")),
    "cut off": (spelled(SAID, finish_reason="length"), Answer("Bad DNS", -2, "cut_off")),
    "all thinking": (
        choice(None, finish_reason="length", reasoning="Perhaps the router"),
        Answer("", outcome="cut_off", thinking="Perhaps the router"),
    ),
    "reasoning": (
        spelled(THOUGHT + SAID, content="\n\nBad DNS", reasoning="Hm"),
        Answer("Bad DNS", -2, thinking="Hm"),
    ),
    "reasoning_content": (
        spelled(THOUGHT + SAID, content="Bad DNS", reasoning_content="Hm"),
        Answer("Bad DNS", -2, thinking="Hm"),
    ),
    "tags": (spelled([("<think>", -9.0), *THOUGHT, *SAID]), Answer("Bad DNS", -2, thinking="Hm")),
    "closing tag alone": (spelled(THOUGHT + SAID), Answer("Bad DNS", -2, thinking="Hm")),
    "content parts": (choice(PARTS), Answer("Bad DNS", thinking="Hm")),
    "a part marked as a thought": (
        choice([{"type": "text", "text": "Hm", "thought": True}, PARTS[1]]),
        Answer("Bad DNS", thinking="Hm"),
    ),
}


@pytest.mark.parametrize(("given", "expected"), CHOICES.values(), ids=CHOICES)
def test_every_kind_of_choice_is_an_outcome_and_is_not_asked_again(given, expected):
    result = run_before_another(each(given), thinking_tokens=0 if expected.text else 50)
    assert (result.answers, len(result.bodies)) == ((expected,) * 10, 2)


def test_a_cut_off_trace_with_no_tag_is_thinking_if_the_model_thinks_aloud():
    cut = choice("So the user asks", finish_reason="length")
    aloud = run_before_another(each(cut), thinking_tokens=50)
    assert aloud.answers[0] == Answer("", outcome="cut_off", thinking="So the user asks")
    assert aloud.bodies[0]["max_tokens"] == 250
    usage = {"completion_tokens_details": {"reasoning_tokens": 240}}
    unseen = run(always((200, completion([cut] * 10) | {"usage": usage})), thinking_tokens=50)
    assert unseen.answers[0].text == "So the user asks"


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        (error(400, "The prompt was blocked.", code="content_filter"), "filtered"),
        (error(403, "This model requires moderation, and your input was flagged."), "filtered"),
        (error(400, "Content Exists Risk"), "filtered"),
        (error(400, "This content was flagged.", code="cyber_policy"), "filtered"),
        (error(200, "Blocked.", code="content_policy_violation"), "filtered"),
        (error(500, "The answer was blocked by the safety system."), "filtered"),
        (error(400, "Range of input length should be [1, 4]"), "too_long"),
        (error(500, "The request exceeds the available context size."), "too_long"),
        ((413, b"<html>Entity too large</html>"), "too_long"),
        (error(400, "Too long.", code="context_length_exceeded"), "too_long"),
        (error(400, "This model's maximum context length is 1024 tokens.", code=400), "too_long"),
        (error(400, "'max_completion_tokens' exceeds the model's context length"), "too_long"),
        (error(400, "max_tokens must be at least 1, got 0.", param="max_tokens"), "too_long"),
        (error(400, "The prompt is longer than the maximum model length of 4"), "too_long"),
    ],
)
def test_a_prompt_that_will_never_pass_is_an_outcome(reply, outcome):
    result = run_before_another(always(reply))
    assert (result.answers, len(result.bodies)) == ((Answer("", outcome=outcome),), 2)
    assert result.error is None


def test_a_cap_that_one_sample_reaches_costs_only_that_sample():
    result = run(at_first(error(400, "Could not finish the message.")), thinking_tokens=50)
    assert [answer.outcome for answer in result.answers] == ["cut_off"] + ["ok"] * 9


def test_what_is_written_to_the_cache_costs_a_quarter_more():
    usage = {"prompt_tokens": 2000, "prompt_tokens_details": {"cache_write_tokens": 1600}}
    reply = 200, completion([choice("DNS")] * 10) | {"usage": usage}
    result = run(always(reply), prices={"input": 1000, "output": 0})
    assert dollars(result.model.prices, result.replies[0].usage) == pytest.approx(2.4)
    long = Request("0", "icl", (Message("user", "four" * 1996),), Sampling(samples=1))
    assert greatest_cost(result.model, long) == pytest.approx(2.5)


def test_a_prompt_beyond_the_stated_context_is_not_sent_to_be_cut_in_silence():
    result = run(guesses, context_length=3)
    assert ("do not fit the context" in str(result.error), result.bodies) == (True, [])


def test_usage_details_break_the_totals_down_and_missing_usage_is_not_free():
    usage = {
        "prompt_tokens": 1000,
        "completion_tokens": 100,
        "prompt_tokens_details": {"cached_tokens": 600},
        "completion_tokens_details": {"reasoning_tokens": 80},
    }
    answers = completion([choice("12345678")] * 10)
    prices = {"input": 2, "cached": 0.5, "output": 8}
    result = run(always((200, answers | {"usage": usage})), prices=prices)
    assert dollars(result.model.prices, result.replies[0].usage) == pytest.approx(0.0019)
    assert run(always((200, answers | {"usage": None}))).replies[0].usage == Usage(6, 0, 20)


def streamed(*events):
    lines = (event if isinstance(event, str) else json.dumps(event) for event in events)
    text = ": waiting\n\n" + "".join(f"data: {line}\r\n\r\n" for line in lines)
    return 200, text.encode(), {"Content-Type": "text/event-stream"}


def delta(index=0, finish_reason=None, logprob=None, **fields):
    listed = logprob and {"content": [{"token": fields["content"], "logprob": logprob}]}
    part = {"index": index, "delta": fields, "logprobs": listed, "finish_reason": finish_reason}
    return {"choices": [part]}


def stream_of(body):
    steps = [{"reasoning": "H"}, {"reasoning": "m", "content": None}]
    steps += [{"content": token, "logprob": logprob} for token, logprob in SAID]
    events = [delta(index, **step) for step in steps for index in range(body.get("n", 1))]
    usage = {"choices": [], "usage": {"prompt_tokens": 7, "completion_tokens": 9}}
    return streamed(*events, usage, "[DONE]")


def test_a_streamed_reply_is_read_as_a_whole_one():
    [reply] = run(stream_of).replies
    assert reply.answers == (Answer("Bad DNS", -2, thinking="Hm"),) * 10
    assert reply.usage == Usage(7, 0, 9)


@pytest.mark.parametrize(
    "message",
    [
        "This model only supports stream mode, please enable the stream parameter.",
        "parameter.enable_thinking must be set to false for non-streaming calls",
        "Stream must be set to true",
    ],
)
def test_a_server_that_only_streams_is_asked_to(message):
    result = run(lambda body: stream_of(body) if body.get("stream") else error(400, message))
    assert (len(result.answers), len(result.bodies)) == (10, 2)
    assert result.bodies[1]["stream_options"] == {"include_usage": True}


PASSING = {
    "stream that breaks off": streamed(delta(content="Hal")),
    "error in a stream": streamed(delta(content="Hal"), {"error": "Provider failed"}, "[DONE]"),
    **{str(status): error(status, "Try again.") for status in (408, 409, 500, 503)},
    "filter is down": error(500, "The moderation service timed out."),
    "gateway page": (502, b"<html>Bad gateway</html>"),
    "not json": (200, b"<html>Please wait</html>"),
    "no choices": (200, completion([])),
    "error inside 200": (200, {"error": {"message": "Provider failed"}}),
    "aborted": [choice("Hal", finish_reason="abort")],
    "hang-up": None,
}


@pytest.mark.parametrize("reply", PASSING.values(), ids=PASSING)
def test_a_passing_failure_is_retried_and_never_becomes_an_answer(reply):
    assert len(run(at_first(reply, reply)).answers) == 10
    lasting = run(always(reply))
    assert [each for each in lasting.replies if each.answers or each.is_complete] == []
    assert len(lasting.bodies) == 5
    assert isinstance(lasting.error, ModelError)


def test_a_stalled_server_times_out():
    result = run(lambda body: time.sleep(0.3), timeout=0.03)
    assert "Raise timeout" in str(result.error)


def test_one_bad_request_stops_no_other_but_a_broken_server_stops_them_all():
    poisoned = refusing(is_first, error(500, "Oops"))
    assert len(run(poisoned, items=20).complete) == 19
    assert len(run(always(error(400, "Oops")), items=500).bodies) < 130


@pytest.mark.parametrize(
    ("reply", "advice"),
    [
        (error(429, "Pay.", type="insufficient_quota", code="credit_balance_exhausted"), "credit"),
        (error(429, "Pay.", code="insufficient_quota"), "no credit"),
        (error(401, "Incorrect API key provided: sk-secret"), "Check the key in MY_KEY"),
        (error(404, "It has been deprecated.", code="model_not_found"), "set retired"),
        (error(400, "`big` is not a valid model ID"), "Check model and base_url"),
        (error(403, "This project has no access to model big"), "Check model and base_url"),
        (error(400, "API key not valid.", status_text="INVALID_ARGUMENT"), "Check the key"),
        (error(403, "Your credit balance is too low."), "no credit"),
        (error(400, "See our safety guide.", code="cyber_policy"), "blocked this account"),
        (error(403, "Your organization has been suspended for safety."), "blocked this account"),
        (error(404, "This model is only supported in v1/responses."), "the Responses API"),
        (error(400, "The model big is not a chat model."), "the Responses API"),
        (error(429, "Slow down.", {"Retry-After": "3600"}), "keeps throttling"),
        (error(307, "Moved.", {"Location": "/elsewhere"}), "Check model and base_url"),
    ],
)
def test_what_no_retry_can_mend_stops_the_model_at_once(reply, advice, monkeypatch):
    monkeypatch.setenv("MY_KEY", "sk-secret")
    result = run(always(reply), items=50, concurrency=2, api_key_env="MY_KEY")
    assert len(result.bodies) <= 2
    assert advice in str(result.error)
    assert b"sk-secret" not in pickle.dumps(result.error)
    assert result.server.headers[0]["Authorization"] == "Bearer sk-secret"


def test_answers_under_way_are_kept_when_the_credit_ends():
    def respond(body):
        time.sleep(0.1 if is_first(body) else 0.3)
        return error(429, "Pay.", type="insufficient_quota") if is_first(body) else guesses(body)

    assert len(run(respond, items=9, concurrency=3).complete) == 2


def test_no_key_is_sent_unless_named_and_a_missing_one_sends_nothing(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-secret")
    [headers] = run(guesses, headers={"X-Team": "sre"}).server.headers
    assert (headers["X-Team"], "sk-secret" in str(headers)) == ("sre", False)
    result = run(guesses, api_key_env="NOT_SET")
    assert (str(result.error), result.bodies) == ("It has no key. Set the variable NOT_SET.", [])


def test_retry_after_is_read_in_each_form_and_obeyed():
    soon = format_datetime(datetime.now(UTC) + timedelta(seconds=30), usegmt=True)
    forms = {"retry-after": "2"}, {"retry-after": "2", "retry-after-ms": "50"}, {"retry-after": "?"}
    assert [CallError.of(429, None, form).retry_after for form in forms] == [2, 0.05, None]
    assert 20 < CallError.of(429, None, {"retry-after": soon}).retry_after <= 30
    times, respond = [], at_first(error(429, "Slow down.", {"retry-after-ms": "200"}))
    run(lambda body: times.append(time.monotonic()) or respond(body))
    assert times[1] - times[0] >= 0.2


def test_concurrency_is_reached_and_never_passed():
    together, seats = threading.Barrier(4, timeout=10), threading.BoundedSemaphore(4)

    def respond(body):
        if not seats.acquire(blocking=False):
            return error(400, "A fifth.")
        together.wait()
        seats.release()
        return guesses(body)

    assert len(run(respond, items=12, concurrency=4).complete) == 12


def test_throttling_lowers_the_concurrency():
    seats = threading.Semaphore(3)

    def respond(body):
        if not seats.acquire(blocking=False):
            return error(429, "Slow down.", {"retry-after-ms": "10"})
        time.sleep(0.03)
        seats.release()
        return guesses(body)

    result = run(respond, items=40, concurrency=16)
    assert len(result.complete) == 40
    assert len(result.bodies) < 100


def test_a_request_outlasts_any_throttling_that_lets_others_through():
    def respond(body):
        if is_first(body) and next(refusals, None):
            return error(429, "Slow down.", {"retry-after-ms": "1"})
        return guesses(body)

    refusals = iter([True] * 15)
    assert len(run(respond, items=40, concurrency=4).complete) == 40


def test_the_budget_holds_at_any_concurrency_and_buys_the_first_requests():
    # A request may cost $0.20, and turns out to cost $0.01.
    result = run(guesses, 50, allowance=0.295, concurrency=16, prices={"input": 0, "output": 100})
    assert isinstance(result.error, budget.BudgetSpentError)
    assert sorted(int(reply.request, 16) for reply in result.complete) == list(range(10))


def test_the_budget_holds_when_a_server_reads_the_prompt_for_each_answer():
    reply = 200, completion([choice("One")]) | {"usage": {"prompt_tokens": 6}}
    result = run(always(reply), 50, allowance=0.2, prices={"input": 1000, "output": 0})
    assert (len(result.complete), len(result.bodies)) == (3, 30)  # $0.06 a request


@pytest.mark.parametrize(
    ("respond", "timeout"),
    [
        (lambda _: time.sleep(1.5), 0.5),
        (lambda _: None, 60),  # it hangs up
        (always(error(504, "Gateway timeout")), 60),
        (always((200, b"<html>")), 60),
    ],
)
def test_a_call_that_may_be_billed_without_a_reply_counts_in_full(respond, timeout):
    prices = {"input": 0, "output": 100}
    result = run(respond, 9, allowance=0.5, concurrency=1, timeout=timeout, prices=prices)
    assert len(result.bodies) == 2  # at $0.20 each
    assert isinstance(result.error, ModelError)


def test_a_call_that_was_turned_away_costs_nothing():
    busy = at_first(error(503, "Overloaded"))
    assert len(run(busy, allowance=0.2, prices={"input": 0, "output": 100}).complete) == 1


def test_a_call_that_found_no_server_costs_nothing():
    with ChatServer() as gone:
        model = ModelSettings(backend="openai", model="m", base_url=gone.url)
    request, replies = Request("0" * 7, "icl", (Message("user", "Why?"),), Sampling()), []
    with pytest.raises(ModelError, match="cannot be reached"):
        generate(Workload("mine", model, [request], 0, VllmSettings()), replies.extend)
    assert replies == []
