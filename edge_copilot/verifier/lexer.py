"""Text into sentences of terms: words, signs, ids, sections, numbers and dates."""

import re
import unicodedata
from dataclasses import dataclass, field

from edge_copilot.verifier import english
from edge_copilot.verifier.values import Moment, Quantity


@dataclass
class Term:
    # "word", "id", "section", "number", "date" or "cell", or the role that english.toml gives an operator.
    kind: str
    text: str
    # Equal for two spellings of the same thing.
    key: str
    quantity: Quantity | None = None
    moment: Moment | None = None
    negated: bool = False
    # Negated only through its verb: "did not open the valve" agrees with "the valve was not opened".
    in_object: bool = False
    tentative: bool = False
    # A limit that is named and not stated: "below the 10 ppm level" also says that the level is 10 ppm.
    named: bool = False
    # For a cell: the rows that hold it, by column; the terms that spell it; and whether "not" was part of its value.
    rows: dict[int, set[int]] = field(default_factory=dict)
    parts: list["Term"] = field(default_factory=list)
    inverted: bool = False
    # The "under" of "under-tightened".
    is_prefix: bool = False

    @property
    def is_adverb(self) -> bool:
        word = self.text.casefold()
        return self.is_prefix or word in english.ADVERBS or (word.endswith("ly") and word not in english.NOUNS_IN_LY)


_MONTH = "|".join(f"{name[:3]}(?:{name[3:]})?" for name in english.MONTHS) + "|sept"
_PIECES = {
    "Y": r"(?P<year>(?:19|20)\d\d)(?!\d|,\d)",
    "M": rf"(?P<name>{_MONTH})\b(?:\.(?= \d))?",
    "D": r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?\b(?![.,:]\d)",
    "T": r"(?P<hour>[0-2]?\d):(?P<minute>\d\d)(?::\d\d(?:\.\d+)?)?(?: ?(?P<half>[ap])m\b)?(?:z\b|\+00:00)?",
}
_DATES = [
    re.compile(pattern.format(**_PIECES), re.IGNORECASE | re.ASCII)
    for pattern in (
        r"{Y}[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)(?!\d)(?:(?:t| | at ){T})?",
        r"(?P<first>\d\d?)[/.](?P<second>\d\d?)[/.]{Y}",
        r"{Y}[- ]q(?P<quarter>[1-4])\b",
        r"q(?P<quarter>[1-4])\b(?: (?:of )?{Y})?",
        rf"(?P<nth>{'|'.join(english.QUARTERS)}) quarter\b(?: (?:of )?{{Y}})?",
        r"{Y}-(?P<month>0[1-9]|1[0-2])(?![\d-])",
        r"{D}[ -](?:of )?{M}(?:,?[ -]{Y})?(?:,? (?:at )?{T})?",
        r"{M} (?:the )?{D}(?:,? {Y})?(?:,? (?:at )?{T})?",
        r"{M},? (?:of )?{Y}",
        r"{T}",
        r"(?P<hour>[01]?\d) ?(?P<half>[ap])m\b",
        # Alone, a month needs its capital, and "May" must not open the sentence.
        r"(?-i:(?=[A-Z]))(?!^may(?! (?:had|has|saw|was|is|and)\b|'s)){M}",
    )
]
_TOKEN = re.compile(
    r"(?P<section>(?:§+|\b[Ss]ections?\b|\b[Ss]ec\b\.?) ?(?P<part>\d+(?:\.\d+)*))"
    r"|(?P<id>(?:[A-Z]+[-_])*[^\W\d_]+[-_]?\d[^\W_]*(?:[-_](?:\d[^\W_]*|[A-Z]+\b))*)"
    r"|(?P<number>(?P<sign>(?<![\w%)])-)?(?P<currency>[$€£])? ?(?P<minus>(?<=[$€£])-)?"
    r"(?P<digits>\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)?|(?<!\w)\.\d+)"
    rf"(?:(?P<suffix>{'|'.join(english.SUFFIXES)})\b|(?P<ordinal>st|nd|rd|th)\b)?)"
    r"|(?P<word>[^\W\d_]+)"
    # Markup, quotation marks and the hyphens inside words mean nothing.
    r"""|(?P<skip>[\s*_#|`"'“”.!/·•…]|(?<=\w)-(?=\w)|^-)"""
    r"|(?P<sign_>.)"
)
_ABBREVIATED = "".join(
    rf"(?<!\b{re.escape(word)}\.)"
    for word in (*english.ABBREVIATIONS, *(word.title() for word in english.ABBREVIATIONS))
)
_SENTENCE_END = re.compile(
    rf"(?:(?<=[.!?])|(?<=[.!?][\"”])){_ABBREVIATED}(?<!\b[A-Z][a-z][a-z]\.(?= \d))\**\s+(?![a-z]+\b(?!-\d))"
    r"|;\s+|\s*\n\s*\n\s*|\n(?!\s*[a-z])"
)
_LIST_NUMBER = re.compile(r"^[ \t]*\d{1,2}[.)] (?=[A-Z])", re.MULTILINE)
_MAX_DIGITS = 30


def sentences(text: str) -> list[str]:
    text = _LIST_NUMBER.sub("", unicodedata.normalize("NFKC", text))
    return [" ".join(part.split()) for part in _SENTENCE_END.split(text) if part.strip()]


def id_key(text: str) -> str:
    """AB-007, ab7 and "AB 7" are one id."""
    return " ".join(part.lstrip("0") or "0" for part in re.findall(r"\d+|[^\W\d_]+", text.casefold()))


def lex(sentence: str) -> list[Term]:
    text = _expanded(unicodedata.normalize("NFKC", sentence).translate(str.maketrans("’‘−‑", "''--")))
    terms: list[Term] = []
    position = 0
    while position < len(text):
        dates = (pattern.match(text, position) for pattern in _DATES) if text[position].isalnum() else ()
        if date := next(filter(None, dates), None):
            moment = _moment(date.groupdict())
            terms.append(Term("date", date.group(), str(moment.parts), moment=moment))
            position = date.end()
            continue
        token = _TOKEN.match(text, position)
        if token is None or (text[position] == " " and token["number"]):
            position += 1
            continue
        position = token.end()
        if not token["skip"]:
            terms.append(_term(token))
    return terms


def _expanded(text: str) -> str:
    text = re.sub("|".join(english.CONTRACTIONS), lambda m: english.CONTRACTIONS[m[0].lower()], text, flags=re.I | re.A)
    return re.sub(r"\b(it|that|there|what)'s\b", r"\1 is", re.sub(r"n't\b", " not", text), flags=re.I)


def _term(token: re.Match[str]) -> Term:
    text = token.group()
    if token["section"]:
        return Term("section", text, f"§{token['part']}")
    if token["id"]:
        return Term("id", text, id_key(re.sub(r"(?<=\d)s$", "", text)))
    if not token["number"] or len(text) > _MAX_DIGITS:
        is_prefix = text.casefold() in english.PREFIXES and token.string.startswith("-", token.end())
        return Term("word", text, english.root(text), is_prefix=is_prefix)
    if token["ordinal"]:
        return Term("ordinal", text, token["digits"].replace(",", "").partition(".")[0] or "0")
    digits, scale = token["digits"].replace(",", ""), english.SUFFIXES.get(token["suffix"], 1)
    value = round(float(digits) * scale, 12) * (-1 if token["sign"] or token["minus"] else 1)
    unit = english.UNITS[token["currency"],] if token["currency"] else None
    return number_term(text, Quantity(value, scale / 10 ** len(digits.partition(".")[2]), unit))


def number_term(text: str, quantity: Quantity) -> Term:
    return Term("number", text, f"{quantity.value:.15g}", quantity)


def _moment(found: dict[str, str | None]) -> Moment:
    parts = {name: int(text) for name, text in found.items() if text and text.isdecimal()}
    if name := found.get("name"):
        parts["month"] = [month[:3] for month in english.MONTHS].index(name[:3].lower()) + 1
    if nth := found.get("nth"):
        parts["quarter"] = english.QUARTERS.index(nth.lower()) + 1
    if "first" in parts:
        low, high = sorted((parts["first"], parts["second"]))
        # 03/04/2026 means different days to different readers, so it matches neither.
        parts["month"], parts["day"] = (low, high) if high > 12 or low == high else (0, 0)
    minute = None
    if "hour" in parts:
        half = (found.get("half") or "").lower()
        minute = (parts["hour"] % 12 + 12 * (half == "p") if half else parts["hour"]) * 60 + parts.get("minute", 0)
    quarter = (parts["month"] + 2) // 3 if "month" in parts else parts.get("quarter")
    return Moment(parts.get("year"), quarter, parts.get("month"), parts.get("day"), minute)
