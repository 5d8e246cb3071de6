"""What a pack can declare about work in the field. `docs/recording.md` describes each key."""

import dataclasses
from dataclasses import dataclass


@dataclass(frozen=True)
class Input:
    """One column of a source, as a person fills it in."""

    name: str
    # The field that it is known as in questions, or "topic.field". It lends its words, unit and link.
    field: str = ""
    words: tuple[str, ...] = ()
    required: bool = False
    # As it would be typed. "{day}" is the day of the record.
    default: str = ""
    min: float | None = None
    max: float | None = None
    choices: tuple[str, ...] = ()
    # For one of its values, the columns that must then be filled too.
    needs: dict[str, tuple[str, ...]] = dataclasses.field(default_factory=dict)
    # The values that other columns must have when this one is filled and not zero.
    implies: dict[str, str] = dataclasses.field(default_factory=dict)
    # A column that this one cannot precede. If that is a link, the linked record's time counts.
    after: str = ""


@dataclass(frozen=True)
class Form:
    """How to add to the source of the same name, and which of its columns can be corrected."""

    name: str
    topic: str
    # What new ids begin with. With none, records can be corrected but not added.
    prefix: str = ""
    words: tuple[str, ...] = ()
    # The columns for who made the record, and for when it was saved if that was days later.
    author: str = ""
    saved: str = ""
    photos: str = "photos"
    inputs: dict[str, Input] = dataclasses.field(default_factory=dict)
    # Derived fields to tell at once, each as "topic.field".
    verdicts: tuple[str, ...] = ()
    # Rules that every such record triggers, which are not worth telling.
    routine: tuple[str, ...] = ()


@dataclass(frozen=True)
class Duty:
    """Something owed, with a deadline. It is owed when `topic` has a row for the record that fits `where`."""

    name: str
    label: str
    topic: str
    # A pattern for the procedure's step that it belongs under.
    under: str
    where: str = "1"
    # A duty goes by its rule's outcome, unless it is owed at once. Then it has SQL for the records (id, at) that
    # show it done, and the settings that lay it down, without which it is left out.
    done: str = ""
    cites: tuple[str, ...] = ()
    # The arguments of `record` that close it, with {id} and {asset}.
    record: str = ""


@dataclass(frozen=True)
class Procedure:
    """Steps to read from a binding document, for each row of `topic`."""

    name: str
    topic: str
    # Patterns for the document's title, and for the heading of the section that lists the steps.
    title: str
    heading: str
    duties: dict[str, Duty] = dataclasses.field(default_factory=dict)


@dataclass(frozen=True)
class RuleWords:
    """How people name the setting of the same name when they change it."""

    name: str
    # "a|b|c" groups, a word from each being needed, and names that are enough alone.
    cues: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    # Words that may stand beside those, as the words of its label may.
    about: tuple[str, ...] = ()
