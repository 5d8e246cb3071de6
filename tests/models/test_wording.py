import numpy as np
import pytest
from edge_models import ModelError, Wording
from edge_models.wording import Follower

TOKENS = [b"<end>", b"\n", b"It", b" is", b" was", b" 5", b" \xc2", b"\xb0C", b".", b" hot", b"C."]
# "It is 5 °C." or "It is.", any number of times.
WORDING = Wording(((0, " It is", 1), (1, " 5 °C", 2), (1, "", 2), (2, ".", 3), (3, "", 0)), (3,))


class Spelling:
    def spell(self, token):
        return TOKENS[token]

    def ends_reply(self, token):
        return token == 0


def wanting(*texts):
    return np.array([len(texts) - texts.index(token) if token in texts else 0 for token in TOKENS], np.float32)


def test_the_likeliest_token_that_fits_is_taken_even_in_the_middle_of_a_character():
    follower = Follower(WORDING, Spelling())
    wishes = [[b"It"], [b" was", b" is"], [b" hot", b" 5", b"."], [b"<end>"], [b"C."], [b" hot"], [b"<end>"]]
    written = b"".join(TOKENS[follower.pick(wanting(*wish))] for wish in wishes)
    assert written.decode() == "It is 5 °C.<end>"


@pytest.mark.parametrize(("lead", "picked"), [("It is", b"."), ("It is.", b"\n")])
def test_a_reply_goes_on_from_its_lead_and_stops_only_at_an_end(lead, picked):
    assert TOKENS[Follower(WORDING, Spelling(), lead, ("\n",)).pick(wanting(b"\n", b"."))] == picked


def test_guesses_are_cut_where_they_leave_the_wording():
    assert Follower(WORDING, Spelling()).allowed((2, 3, 9, 8)) == (2, 3)


def test_a_lead_outside_the_wording_is_an_error():
    with pytest.raises(ModelError, match="wording"):
        Follower(WORDING, Spelling(), "It was").pick(wanting(b"."))
