from cloudir.models.exchange import Answer, Reply
from cloudir.models.ranking import ranked
from tests.support.chat_server import ChatServer, choice


def ten_guesses(body):
    return [choice(f"Guess {number}", logprob=number - 10) for number in range(body.get("n", 1))]


def test_a_server_is_asked_once_and_its_surest_answer_ranks_first(crawled, configure, cloudir, sql):
    command = "evaluate", "--model", "mine", "--mode", "zero-shot", "--limit", "2"
    with ChatServer(ten_guesses) as server:
        configure(server.entry("mine"))
        assert [cloudir(*command).code, cloudir(*command).code] == [0, 0]
    assert len(server.requests) == 4
    assert sql("SELECT DISTINCT text, sample FROM predictions WHERE rank = 1") == [("Guess 9", 10)]
    assert sql("SELECT count(*) FROM scores") == [(16,)]


def test_the_small_model_gives_ten_answers_in_order_of_confidence(crawled, cloudir, sql):
    only_one = "--mode", "zero-shot", "--task", "root_cause", "--limit", "1"
    assert cloudir("evaluate", "--model", "smollm2-135m", *only_one).code == 0
    confidences = [each for (each,) in sql("SELECT confidence FROM predictions ORDER BY rank")]
    assert len(confidences) == 10
    assert confidences == sorted(confidences, reverse=True)
    assert -5 < confidences[-1] < confidences[0] < 0


def test_without_confidences_the_answer_most_like_the_others_ranks_first():
    texts = "a cable was cut", "the disk was full", "the disk was nearly full"
    assert ranked(Reply("request", "icl", tuple(map(Answer, texts)))) == ("agreement", [1, 2, 0])
