"""Splitting text into words, numbers and marks, the same way for questions and for the phrases they are linked to."""

import re
from dataclasses import dataclass

from edge_copilot.datafiles import wording
from edge_copilot.words import stem

ENGLISH = wording(__package__, "english.toml")
SAY: dict[str, str] = ENGLISH["replies"]
_TOKEN = re.compile(
    r"""(?P<date>(?<![\w-])\d{4}[-/]\d\d?[-/]\d\d?(?!\d)|(?<![\w-])\d{4}-(?:0[1-9]|1[0-2])(?![\w-])|\d\d?[/.]\d\d?[/.]\d{4}\b)
    |(?P<number>(?:(?<![^\s(<>=])[-−])?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?)
    |(?P<word>w/o(?!\w)|w/(?!\w)|[^\W\d_]+(?:['’][^\W\d_]+)?)
    |(?P<mark>[<>!]=|[<>=≤≥$%#+°×&/,.;:?!\n—]|(?<=\s)[-–](?=\s))""",
    re.VERBOSE | re.IGNORECASE,
)
MOST_DIGITS = 18


@dataclass(frozen=True)
class Token:
    """`word` is in lower case. `key` is shared by its other forms. `gap` is the text since the token before."""

    kind: str
    word: str
    key: str
    start: int
    end: int
    gap: str

    @property
    def number(self) -> float | None:
        if self.kind != "number":
            return None
        return float(self.key) if "." in self.key else int(self.key)

    @property
    def attached(self) -> bool:
        return self.gap in ("", "-", "_", "–")


def tokenise(text: str) -> list[Token]:
    tokens: list[Token] = []
    for match in _TOKEN.finditer(text):
        kind, word = match.lastgroup or "", match[0].lower().replace("’", "'")
        gap = text[tokens[-1].end : match.start()] if tokens else " "
        if kind == "number" and len(word) <= MOST_DIGITS:
            plain = word.replace(",", "").replace("−", "-")
            tokens.append(Token(kind, word, plain if "." in plain else str(int(plain)), *match.span(), gap))
        elif kind == "word":
            # Two capitals are a code, such as a state's.
            for index, part in enumerate([word] if len(word) == 2 and match[0].isupper() else _expanded(word)):
                tokens.append(Token(kind, part, stem(part), *match.span(), " " if index else gap))
        elif not (word == "." and tokens and not gap and _is_short_for(tokens[-1], text)):
            tokens.append(Token("word" if kind == "number" else kind, word, word, *match.span(), gap))
    return tokens


def _is_short_for(token: Token, text: str) -> bool:
    """Whether a full stop after it marks an abbreviation or an initial."""
    initial = token.kind == "word" and len(token.word) == 1 and token.gap == " " and token.word not in "ai"
    before_word = text[token.end + 1 :].lstrip()[:1].islower()
    return token.word in ENGLISH["abbreviations"].split() or (initial and before_word)


def _expanded(word: str) -> list[str]:
    if contraction := ENGLISH["contractions"].get(word.replace("'", "")):
        return list(contraction.split())
    base, _, ending = word.partition("'")
    return [base, *ENGLISH["endings"].get(ending, "").split()]


def keys(phrase: str) -> tuple[str, ...]:
    return tuple(token.key for token in tokenise(phrase))


def phrases(listing: str) -> list[str]:
    """The entries of a comma-separated word list."""
    return [" ".join(phrase.split()) for phrase in listing.split(",") if phrase.strip()]
