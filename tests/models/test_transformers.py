import pytest

from cloudir.models.backends import generate
from cloudir.models.request import Message, Request, Sampling, Workload
from cloudir.settings.evaluation import VllmSettings
from cloudir.settings.models import BUILT_IN_MODELS, ModelSettings
from cloudir.text import pretrained

SMALL = ModelSettings(**BUILT_IN_MODELS["smollm2-135m"], context_length=100)


def test_samples_that_share_a_sequence_have_the_probabilities_of_each_alone(monkeypatch):
    import torch

    tokenizer, network = pretrained.load(SMALL.model, "AutoModelForCausalLM")
    monkeypatch.setattr(pretrained, "load", lambda *_: (tokenizer, network))
    question = [Message("system", "Reply in one word."), Message("user", "Name any animal.")]
    requests = [
        Request.to(SMALL, "icl", messages, Sampling(4, temperature=1, max_tokens=6))
        for messages in (question, question * 9)
    ]
    replies = []
    generate(Workload("small", SMALL, requests, 0, VllmSettings()), replies.extend)

    assert len({answer.text for answer in replies[0].answers}) > 1
    assert [answer.outcome for answer in replies[1].answers] == ["too_long"]
    chat = [vars(message) for message in question]
    prompt = tokenizer.apply_chat_template(chat, add_generation_prompt=True)["input_ids"]
    for answer in replies[0].answers:
        tokens = tokenizer.encode(answer.text)
        with torch.inference_mode():
            logits = network(torch.tensor([prompt + tokens])).logits[0, len(prompt) - 1 : -1]
        alone = logits.log_softmax(-1)[range(len(tokens)), tokens].mean().item()
        assert answer.confidence == pytest.approx(alone, abs=1e-3)
