import pytest
from hypothesis import given
from hypothesis import strategies as st

from cloudir.evaluation import baselines
from cloudir.models.request import Answer, Reply
from cloudir.models.storage import ranked
from cloudir.models.thinking import Generation, answer_from_elsewhere, answer_of

WORDS = st.lists(st.text("abcé", min_size=1, max_size=5), min_size=1, max_size=12).map(" ".join)
FORMS = [
    "<think>{}</think>\n\n{}",
    "{}\n</think>{}",
    "[THINK]{}[/THINK]{}",
    "<seed:think>{}</seed:think>{}",
    "<Reasoning>{}</Reasoning>\n<answer>{}",
    "◁think▷{}◁/think▷{}",
    "<|START_THINKING|>{}<|END_THINKING|><|START_RESPONSE|>{}",
    "<|channel>thought\n{}<channel|>{}",
    "<|channel|>analysis<|message|>{}<|end|><|start|>assistant<|channel|>final<|message|>{}",
]


@given(WORDS, WORDS, st.sampled_from(FORMS), st.integers(1, 7))
def test_thinking_enters_neither_text_nor_confidence_however_it_is_split(
    thought, said, form, length
):
    before = form.format(thought, "")
    tokens = [before[start : start + length] for start in range(0, len(before), length)]
    logprobs = [-9.0] * len(tokens) + [-1.0] * len(said)
    generation = Generation(before + said, tokens=[*tokens, *said], logprobs=logprobs)
    assert answer_of(generation, 200) == Answer(said, -1, thinking=thought)


@pytest.mark.parametrize(
    ("tokens", "confidence"),
    [(["Hm, ", "DNS", "? ", "DNS"], -3), (["DNS"], 0), (["Hm, "], None)],
    ids=["thinking and answer", "answer alone", "thinking alone"],
)
def test_with_no_tag_among_the_tokens_the_answer_is_found_by_its_text(tokens, confidence):
    logprobs = [-number for number in range(len(tokens))]
    generation = Generation("DNS", thinking="Hm, DNS?", tokens=tokens, logprobs=logprobs)
    assert answer_of(generation, 200).confidence == confidence


@pytest.mark.parametrize(
    ("whole", "said"),
    [
        ("analysisPerhaps a cable.assistantfinalA full disk.", "A full disk."),
        ("analysisService filled it.", "analysisService filled it."),
        ("<|channel|>analysis<|message|>Perhaps a cable", ""),
        ("<|channel|>final<|message|>A full disk.<|return|>", "A full disk."),
        ("<think>Hm</think><answer>\nA full disk.\n</answer>", "A full disk."),
        ("A full disk.\n<think>Or a cable.</think>", "A full disk."),
        ("A full disk.\n<think>Or a", "A full disk."),
        ("Analysis jobs filled it.", "Analysis jobs filled it."),
        ("finally, the disk filled.", "finally, the disk filled."),
        ('I will look.<tool_call>{"name": "logs"}</tool_call>', ""),
        ('I will look.[TOOL_CALLS][{"name": "logs"}]', ""),
        ("analysisI need logs.assistantcommentary to=functions.logs json{}", ""),
    ],
)
def test_only_what_is_said_to_the_user_is_the_answer(whole, said):
    assert answer_of(Generation(whole), 200).text == said


def test_a_channel_with_no_special_tokens_is_thinking_when_it_is_cut_off():
    assert answer_of(Generation("analysisPerhaps a cable", was_cut=True), 200).text == ""


def test_an_agent_from_elsewhere_may_show_its_calls():
    assert answer_from_elsewhere("<tool_call>logs</tool_call> A full disk.", 200).outcome == "ok"


def test_thinking_that_never_closes_is_no_answer():
    assert answer_of(Generation("<think>Hm"), 200) == Answer("", outcome="empty", thinking="Hm")


def test_an_answer_cannot_borrow_from_the_budget_for_thinking():
    tokens = ["Hm", "</think>", "one", " two", " three"]
    generation = Generation("".join(tokens), tokens=tokens, logprobs=[0, 0, -1, -3, -9])
    assert answer_of(generation, 2) == Answer("one two", -2, "cut_off", thinking="Hm")
    assert answer_of(Generation("word " * 999), 200).outcome == "cut_off"


def test_the_surest_answer_ranks_first_then_the_earliest_and_last_the_one_with_no_confidence():
    answers = Answer(""), Answer("a", -2), Answer("b", -1), Answer("c", -1)
    assert ranked(Reply("request", "icl", answers)) == ("logprob", [2, 3, 1, 0])


def test_without_confidences_the_answer_most_like_the_others_ranks_first():
    texts = "a cable was cut", "the disk was full", "the disk was nearly full"
    assert ranked(Reply("request", "icl", tuple(map(Answer, texts)))) == ("agreement", [1, 2, 0])


@given(st.integers(3, 200))
def test_copy_input_gives_five_different_parts_of_even_a_short_input(length):
    text = " ".join(f"word{number}" for number in range(length))
    copies = baselines.copies(text)
    assert (copies[0], len(set(copies))) == (text, 5)
    assert all(copy in text for copy in copies)


def test_constant_has_five_different_sentences_for_each_task():
    assert [len(set(sentences)) for sentences in baselines.CONSTANT.values()] == [5, 5]
