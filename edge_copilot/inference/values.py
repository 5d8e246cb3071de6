"""What people may call a value: of a category, or of a column of yes and no."""

import re
from collections import Counter
from functools import cache
from importlib.resources import files

from edge_copilot.agent import tokens
from edge_copilot.agent.spelling import is_word
from edge_copilot.agent.tokens import keys, phrases
from edge_copilot.inference.columns import Column, spells_out
from edge_copilot.inference.headings import split
from edge_copilot.inference.tables import Table
from edge_copilot.inference.vocabulary import ENGLISH, THINGS, singular, words_of

MOST_NAMED_VALUES = 300


def yes_and_no(column: Column, table: Table) -> tuple[list[str], list[str]]:
    """More ways to say a yes-or-no column, and ways to deny it."""
    words = [w for w in column.heading.words if singular(w) != table.noun and w not in words_of("flagging")]
    if not words:
        return [], []
    if words[0] == "no" and len(words) > 2:
        return [], [" ".join(words[start:]) for start in (1, 2)]
    yes, no = _states(words)
    # In a checklist each item is mostly in order.
    if (
        len(table.having("bool")) > 2
        and column.counts[True] > column.filled / 2
        and column.counts[False]
        and not _sides(words[-1])["no"]
    ):
        names = [" ".join(words), *[" ".join(words[:-1])] * (len(words) > 2)]
        for found, side in ((yes, "yes"), (no, "no")):
            found += [form.format(name) for form in phrases(ENGLISH["checked"][side]) for name in names]
    return yes, no


def _sides(word: str) -> dict[str, str]:
    return next((pair for pair in ENGLISH["opposites"] if word in phrases(pair["yes"])), {"yes": word, "no": ""})


def _states(words: list[str]) -> tuple[list[str], list[str]]:
    """A header such as "gate locked" in a sentence: "the gate was locked", "gate not locked"."""
    subject, last = " ".join(words[:-1]), words[-1]
    yes, no = phrases(_sides(last)["yes"]), phrases(_sides(last)["no"])
    if not subject or singular(subject) in THINGS:
        return yes, no
    acts = []
    if len(words) == 2 and subject.endswith(("s", "ed")) and is_word(subject.removesuffix("s") + "ing"):
        acts = [f"{subject} the {last}", f"{subject} a {last}"]
    if words[-2] in words_of("weak"):
        return [f"{words[0]} {verb} {' '.join(words[1:])}" for verb in phrases(ENGLISH["linking"]["yes"])], []

    def said(states: list[str], verbs: str, bare: bool = True) -> list[str]:
        apart = [f"{subject} {verb} {states[0]}" for verb in phrases(ENGLISH["linking"][verbs])] if states else []
        return apart + [each for state in states if bare for each in (f"{subject} {state}", f"{state} {subject}")]

    return acts + said([last, *yes], "yes"), said([last], "no", bare=False) + said(no, "yes")


def code_for(column: Column, table: Table) -> Column | None:
    """The column that holds this one's values as codes: "status" or "status id", for "status description"."""
    return next((code for code in table.having("category") if spells_out(column, code)), None)


def value_words(column: Column, code: Column | None) -> dict[str, list[str]]:
    """Other names for the values of a category, each under its commonest spelling."""
    if column.kind != "text" or column.distinct > MOST_NAMED_VALUES:
        return {}
    spelt = {str(value).casefold(): value for value, _ in reversed(Counter(column.values).most_common())}
    decoded = _decoded(column)
    found = {text: list(decoded.get(text, ())) for text in column.counts}
    for text, words in found.items():
        plain = " ".join(re.findall(r"[^\W_]+", text.replace("w/", "with ").replace("&", " and ")))
        words += [" ".join(split(str(spelt[text])))]
        parts = [part.strip() for part in re.split(r"[()]| [-–] |: ", text) if part.strip()]
        words += [plain, *(part for part in parts if len(parts) > 1 and len(part) > 2)]
    for text, short in dict(zip(column.folded, code.values, strict=True)).items() if code else ():
        if text is not None and short is not None:
            found[text].append(f"{column.heading.words[-2 if column.heading.ends('spelling') else -1]} {short}")
    owners = Counter(word for words in found.values() for word in set(words))
    for group in map(phrases, ENGLISH["value_synonyms"]):
        members = [words for words in found.values() if set(words) & set(group)]
        if len(members) == 1:
            members[0] += group
    useful = {
        text: [word for word in dict.fromkeys(words) if owners[word] < 2 and keys(word) != keys(text)]
        for text, words in found.items()
    }
    # A column of yes, no and something else is asked about by its name, so its yes and no must be known.
    answers = [text for text in found if text in tokens.ENGLISH["answers"]]
    return {spelt[text]: words for text, words in useful.items() if words or (text in answers and len(answers) > 1)}


def _decoded(column: Column) -> dict[str, list[str]]:
    """The names of a column's values, if they are a common set of codes."""
    for header, names in _code_sets():
        fits = (
            header & set(column.heading.words) if header else column.distinct > 1 and not column.heading.has("lettered")
        )
        if fits and len(column.texts & names.keys()) >= 0.9 * column.distinct:
            return names
    return {}


@cache
def _code_sets() -> list[tuple[set[str], dict[str, list[str]]]]:
    sets = []
    for each in ENGLISH["codes"]:
        entries = (entry.strip().partition(" ") for entry in each["names"].split(";"))
        sets.append((set(phrases(each.get("header", ""))), {code: phrases(names) for code, _, names in entries}))
    lines = files("tzdata").joinpath("zoneinfo", "iso3166.tab").read_text(encoding="utf-8").splitlines()
    countries = {line[:2].lower(): [line[3:]] for line in lines if not line.startswith("#")}
    more = {code: phrases(names) for code, names in ENGLISH["countries"].items()}
    return [*sets, (set(words_of("country")), countries | more)]
