import pytest
from edge_models.wording import Follower
from hypothesis import given
from hypothesis import strategies as st

from edge_copilot.agent.abridging import abridgements
from edge_copilot.agent.excerpts import Passage
from edge_copilot.verifier.lexer import sentences

RECORD = abridgements(
    [
        Passage("Root cause", ("Grit had worked into the guide, so the door jammed.",)),
        Passage("What happened", ("At 09:10 the gauge on CAR-2 read 2 psi, so it was not lifting.", "We lost a day.")),
        Passage("Work done", ("Drained the ram.", "Fitted a seal with a new clip.", 'The fitter noted: "All dry."')),
    ]
)


class Bytes:
    def spell(self, token):
        return bytes([token])

    def ends_reply(self, token):
        return False


def can_write(text, record=RECORD):
    tokens = tuple(text.encode())
    return Follower(record, Bytes()).allowed(tokens) == tokens


@pytest.mark.parametrize(
    "text",
    [
        "The root cause was that grit had worked into the guide. The door jammed.",
        "The root cause was grit that had worked into the guide.",
        "The gauge read 2 psi, so it was not lifting. We lost a day.",
        "The crew drained the ram and fitted a seal.",
        'The fitter noted: "All dry." The crew drained the ram.',
    ],
)
def test_sentences_can_be_chosen_shortened_and_joined(text):
    assert can_write(text)


@pytest.mark.parametrize(
    "text",
    [
        "The gauge read 3 psi.",
        "It was lifting.",
        "The gauge was not lifting.",
        "The door was drained.",
        "The root cause was the ram.",
        "The root cause was grit had worked into the guide.",
        "The crew drained the ram and the door jammed.",
        "The we lost a day.",
        "The fitter noted.",
    ],
)
def test_nothing_can_be_added_or_moved(text):
    assert not can_write(text)


@given(st.lists(st.sampled_from([*" .,:;(ßé1", "the ", "was ", "and ", "Fitted ", "A-1"])).map("".join))
def test_any_sentence_can_be_copied_whole(text):
    for sentence in sentences(text):
        copy = (sentence[0].upper() + sentence[1:]).rstrip(". ")
        assert can_write(copy, abridgements([Passage("Root cause", (sentence,))]))
