"""A pack's forms, joined with its sources and topics, and found by any of their names."""

from dataclasses import dataclass
from typing import Any

from edge_copilot.datafiles import wording
from edge_copilot.errors import InputError
from edge_copilot.packs import Field, Pack, Source, Topic
from edge_copilot.packs.form_schema import Form, Input
from edge_copilot.packs.schema import ColumnType
from edge_copilot.words import stems

Record = dict[str, Any]


def spelling(name: str) -> tuple[str, ...]:
    """A name without its case, its endings or the marks between its words."""
    return tuple(stems(name))


def general_words(name: str) -> list[str]:
    return [word.strip() for word in wording(__package__, "english.toml")["words"][name].split(",")]


@dataclass(frozen=True)
class Slot:
    """A column that a person can fill in or correct."""

    column: str
    type: ColumnType
    input: Input
    # The topic and field that it is known by in questions.
    topic: str
    field: Field

    @property
    def title(self) -> str:
        return self.field.title


@dataclass(frozen=True)
class Sheet:
    form: Form
    source: Source
    topic: Topic
    slots: dict[str, Slot]
    # The column that names the asset, if the records belong to one.
    asset: str

    def slot(self, name: str) -> Slot:
        """By its column first, then its field, then any of its words."""
        wanted = spelling(name)
        for names in (self._own_names, self._synonyms):
            found = [slot for slot in self.slots.values() if wanted in map(spelling, names(slot))]
            if len(found) == 1:
                return found[0]
            if found:
                raise InputError(f"{name!r} could mean {' or '.join(slot.column for slot in found)}. Say which.")
        if name == self.source.key:
            raise InputError(f"{name} is filled in for you, and never changes.")
        raise InputError(f"There is no field {name[:60]!r} in {self.source.name}. It has: {', '.join(self.slots)}.")

    @staticmethod
    def _own_names(slot: Slot) -> list[str]:
        return [slot.column, slot.field.name]

    def _synonyms(self, slot: Slot) -> list[str]:
        role = {self.asset: "asset", self.source.time: "time"}.get(slot.column)
        return [slot.title, *slot.field.words, *slot.input.words, *(general_words(role) if role else ())]


def sheet_of(pack: Pack, source_name: str) -> Sheet:
    """A source with no form can still be corrected, in the columns that share a name with a field."""
    source = pack.sources[source_name]
    form = pack.forms.get(source_name)
    if form is None:
        topic = pack.topics.get(source_name) or Topic(source_name, "record")
        plain = [name for name, kind in source.columns.items() if kind != "json" and name != source.key]
        form = Form(source_name, topic.name, inputs={n: Input(n, n if n in topic.fields else "") for n in plain})
    else:
        topic = pack.topics[form.topic]
    slots = {}
    for column, item in form.inputs.items():
        owner, _, name = item.field.rpartition(".")
        field = pack.topics[owner or topic.name].fields[name] if name else Field(column)
        slots[column] = Slot(column, source.columns[column], item, owner or topic.name, field)
    asset = next((column for column, slot in slots.items() if slot.field.link == pack.assets.topic), "")
    return Sheet(form, source, topic, slots, asset)


def find_sheet(pack: Pack, name: str) -> Sheet:
    """The form that adds records, by the name of its source, its file or its topic, or by a synonym."""
    sheets = [sheet_of(pack, form.name) for form in pack.forms.values() if form.prefix]
    for sheet in sheets:
        if spelling(name) in map(spelling, (sheet.source.name, sheet.source.path.split("/")[-1], sheet.topic.name)):
            return sheet
    for sheet in sheets:
        if spelling(name) in map(spelling, (sheet.topic.noun, *sheet.topic.words, *sheet.form.words)):
            return sheet
    known = ", ".join(sheet.source.name for sheet in sheets)
    advice = f"It has forms for: {known}." if known else "It has no forms at all."
    raise InputError(f"The pack {pack.name} has no form for {name[:60]!r}. {advice}")
