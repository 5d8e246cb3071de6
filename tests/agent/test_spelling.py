from random import Random

from snowballstemmer.english_stemmer import EnglishStemmer
from spellchecker import SpellChecker

from edge_copilot.agent.spelling import RARE, corrections, is_word
from edge_copilot.words import stem

CHECKER = SpellChecker(distance=1)
WORDS = Random(0).sample([word for word in CHECKER if word.isascii() and len(word) > 4], 300)


def test_the_dictionary_is_read_as_its_own_library_reads_it():
    for word in WORDS:
        assert is_word(word.title()) == (CHECKER[word] >= RARE)
        for slip in (word[1:], word[1] + word[0] + word[2:], word + "e", "x" + word[1:]):
            assert set(corrections(slip)) == set(filter(str.isascii, CHECKER.known(CHECKER.edit_distance_1(slip))))


def test_stems_are_the_same_with_and_without_the_fast_stemmer():
    assert [stem(word) for word in WORDS] == EnglishStemmer().stemWords(WORDS)
    assert stem("Half\ud800") == "half\ud800"
