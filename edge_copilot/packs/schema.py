"""What a pack can declare. `docs/packs.md` describes each key."""

import dataclasses
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal
from zoneinfo import ZoneInfo

from edge_copilot.errors import PlanError
from edge_copilot.packs.app_schema import AppViews
from edge_copilot.packs.form_schema import Form, Procedure, RuleWords

ColumnType = Literal["text", "number", "bool", "date", "time", "json"]
FieldType = Literal["id", "text", "category", "number", "bool", "date", "time", "lat", "lon"]
RECORDS_SUFFIX = ".records.jsonl"


@dataclass(frozen=True)
class Corrects:
    """Records of one source that correct a value in another. All but `source` and `equals` name columns."""

    source: str
    when: str
    equals: str
    record: str
    field: str
    old: str
    new: str


@dataclass(frozen=True)
class Source:
    name: str
    path: str
    key: str
    columns: dict[str, ColumnType]
    array: str = ""
    time: str = ""
    required: tuple[str, ...] = ()
    indexes: tuple[str, ...] = ()
    searched: tuple[str, ...] = ()
    corrects: Corrects | None = None
    # The column with the asset's id, and a column, or two to subtract, whose falls from record to record are kept.
    series: str = ""
    falling: tuple[str, ...] = ()
    # Columns of the asset's own record that each row of the series repeats, which spares a query the look-up.
    copies: tuple[str, ...] = ()
    # The rest say how tables are read. They are left out of `repr`, by which a change to the stored rows is told.
    files: tuple[str, ...] = field(default=(), repr=False)
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    identity: tuple[str, ...] = field(default=(), repr=False)
    # Whether a record may lack its time.
    undated: bool = field(default=False, repr=False)
    # The source whose rows repeat these records, or have a column for each year of them.
    split_from: str = field(default="", repr=False)
    by_year: bool = field(default=False, repr=False)

    @property
    def records_path(self) -> str:
        """Where its records are exported, and are read back exactly as they are."""
        return self.path if self.path.endswith((".json", ".jsonl")) else self.path.rpartition(".")[0] + RECORDS_SUFFIX


@dataclass(frozen=True)
class Shelf:
    """Where one sort of document is kept. Rules are read from the shelves that are `binding`."""

    name: str
    path: str
    binding: bool = False
    # The scope that a document's name sets, as a manual named after a type applies to that type.
    scope: str = ""
    # The folder for a file that comes without one.
    default: str = ""


@dataclass(frozen=True)
class Field:
    name: str
    type: FieldType = "text"
    label: str = ""
    unit: str = ""
    link: str = ""
    sql: str = ""
    # In a topic with a `source`: its column, if that has another name, and the link to the record that holds it.
    column: str = ""
    through: str = ""
    # For a link that is no one column: each column, with the linked source's column that it equals.
    match: dict[str, str] = field(default_factory=dict)
    additive: bool = False
    # Whether it is the gap between two readings, which converts with no offset.
    difference: bool = False
    words: tuple[str, ...] = ()
    # Words that narrow nothing once it is named.
    about: tuple[str, ...] = ()
    # Words for the highest and lowest, and for above and below a quantity.
    most: tuple[str, ...] = ()
    least: tuple[str, ...] = ()
    more: tuple[str, ...] = ()
    less: tuple[str, ...] = ()
    values: dict[str, tuple[str, ...]] = field(default_factory=dict)
    # Whether a word found in this short text may narrow a question, as a value would.
    describes: bool = False
    # Whether its values name the records themselves, as "citation" does.
    nouns: bool = False
    # The field whose values these are sorts of, where those have no topic: "bakeries" then counts shops, not ovens.
    sorts: str = ""
    # A whole document, which is quoted and never shown whole; and a text that answers "why".
    long: bool = False
    explains: bool = False
    # The field that this is a share of, and "topic.field" whose declaration this one copies.
    part_of: str = ""
    like: str = ""
    fact: str = ""
    # A condition for the rows that should have a value. Only those are counted as unknown when they have none.
    expected: str = ""
    # The settings and lookups that it rests on, and the fields to show beside it.
    cites: tuple[str, ...] = ()
    brings: tuple[str, ...] = ()
    hidden: bool = False

    @property
    def title(self) -> str:
        return self.label or self.name.replace("_", " ")


@dataclass(frozen=True)
class Term:
    """Words that stand for a condition, written in the query language."""

    where: str
    words: tuple[str, ...] = ()
    # "a|b|c" groups, one word of each being needed, and the words that then narrow nothing.
    cues: tuple[str, ...] = ()
    about: tuple[str, ...] = ()
    # What the words mean after "not", where that is narrower than everything else.
    opposite: str = ""
    # Whether the words also name the topic, as a noun does.
    noun: bool = False


@dataclass(frozen=True)
class Rule:
    kind: str
    statement: str
    measure: str = ""
    unit: str = ""
    limit: str = ""
    breach: Literal[">", ">=", "<", "<="] = ">"
    start: str = "t.at"
    due: str = ""
    followed_by: str = ""
    known: str = "1"
    # While this holds, the evidence cannot exist yet, so what is not met is open.
    pending: str = ""
    holds: str = ""
    notice: str = ""
    among: str = ""
    evidence: str = ""
    # The outcome `missed` in the rule's own words.
    missed: str = "missed"
    met: str = "met"
    # Words that say the rule was kept, or broken.
    kept: tuple[str, ...] = ()
    broken: tuple[str, ...] = ()
    # Whether its cues name what must be done, so that "without one" means that the rule was broken.
    duty: bool = False
    # Whether "not met" takes in what is still open, as it does for something that is owed.
    unmet_includes_open: bool = False


@dataclass(frozen=True)
class Topic:
    """Rows with a unique `id`, and where it applies their time `at`."""

    name: str
    noun: str
    plural: str = ""
    source: str = ""
    extends: str = ""
    where: str = ""
    # SQL for the rows of the extended topic that may belong here, though it cannot be told. They are counted apart.
    unsure: str = ""
    words: tuple[str, ...] = ()
    verbs: tuple[str, ...] = ()
    # Nouns that are not counted: "the dearest upkeep" is a total, where "the dearest job" is one record.
    mass_words: tuple[str, ...] = ()
    # Each entry names the topic when a word from every one of its "a|b|c" groups is in the question.
    cues: tuple[tuple[str, ...], ...] = ()
    # Words that belong to its subject and narrow nothing.
    about: tuple[str, ...] = ()
    fields: dict[str, Field] = field(default_factory=dict)
    terms: tuple[Term, ...] = ()
    show: tuple[str, ...] = ()
    # The number meant by "how much" or "biggest". A `mass` topic is measured by it rather than counted.
    amount: str = ""
    mass: bool = False
    text: str = ""
    # Entities are few and named: questions group by them and refer to them by name.
    entity: bool = False
    # Conditions: what "now" means here, and what is meant when a question names no outcome.
    current: str = ""
    assume: str = ""
    # What is assumed instead in a question about the past.
    past: str = ""
    # The field that gives the state of one row, and the sentence that tells it.
    card: str = ""
    card_text: str = ""
    # Fields that hold the ids of records to cite.
    evidence: tuple[str, ...] = ()
    cites: tuple[str, ...] = ()
    rule: Rule | None = None

    @property
    def nouns(self) -> str:
        return self.plural or self.noun + "s"

    @property
    def dated(self) -> bool:
        return "at" in self.fields


@dataclass(frozen=True)
class Setting:
    """A value to read from the binding documents: a statement with every cue, and in it a quantity."""

    name: str
    label: str
    cues: tuple[str, ...]
    # A unit of measure, none for a count, or: day (of the year), quote, emphasis (bold words), passage (its citation).
    unit: str = ""
    # What the quantity's clause must and must not hold, and what stands before and after it.
    near: str = ""
    unless: str = ""
    before: str = ""
    after: str = ""
    # Whether the duty begins on its document's effective date rather than reaching back.
    from_effective: bool = False
    # Whether some types rightly have no such value.
    optional: bool = False


@dataclass(frozen=True)
class Notice:
    """A sort of document that names things and gives them dates: a permit, a recall, a demand."""

    name: str
    label: str
    cues: tuple[str, ...]
    start: str = ""
    end: str = ""
    items: str = ""
    names: str = ""
    excluding: str = ""
    amends: str = ""
    revokes: str = ""


@dataclass(frozen=True)
class Fact:
    """Something to read from reports: a section's text, a table's rows, or a pattern in a sentence with a cue."""

    name: str
    type: Literal["number", "text", "bool", "date", "section", "table", "verdicts"]
    shelf: str = ""
    section: str = ""
    cues: tuple[str, ...] = ()
    patterns: tuple[str, ...] = ()
    unless: str = ""
    # Pairs of a pattern and its replacement, which make one text of several wordings.
    rewrite: tuple[tuple[str, ...], ...] = ()
    unit: str = ""
    question: str = ""


@dataclass(frozen=True)
class Lookup:
    """A table in a binding document that gives a class to text by its keywords, the first row winning."""

    name: str
    label: str
    result: str
    keywords: str


@dataclass(frozen=True)
class Assets:
    """The things inspected. Every topic with a `field` link to them carries the `carried` fields too."""

    topic: str
    field: str
    source: str
    carried: dict[str, Field] = dataclasses.field(default_factory=dict)


@dataclass(frozen=True)
class Pack:
    name: str
    format: int
    sources: dict[str, Source]
    topics: dict[str, Topic]
    assets: Assets
    title: str = ""
    timezone: str = "UTC"
    # Whether new files and columns extend it.
    inferred: bool = False
    people: str = ""
    shelves: dict[str, Shelf] = field(default_factory=dict)
    settings: dict[str, Setting] = field(default_factory=dict)
    notices: dict[str, Notice] = field(default_factory=dict)
    facts: dict[str, Fact] = field(default_factory=dict)
    lookups: dict[str, Lookup] = field(default_factory=dict)
    units: dict[str, tuple[str, ...]] = field(default_factory=dict)
    filler: tuple[str, ...] = ()
    unrecorded: tuple[str, ...] = ()
    # Each entry asks for something unrecorded when a word of each "a|b" group is there and no kind of record is named.
    unrecorded_cues: tuple[tuple[str, ...], ...] = ()
    synonyms: tuple[tuple[str, ...], ...] = ()
    # Looser groups, which only search uses.
    related: tuple[tuple[str, ...], ...] = ()
    examples: tuple[str, ...] = ()
    forms: dict[str, Form] = field(default_factory=dict)
    procedures: dict[str, Procedure] = field(default_factory=dict)
    app: AppViews = field(default_factory=AppViews)
    # The values of the people's `role` field that may change a rule.
    rule_changers: tuple[str, ...] = ()
    rule_words: dict[str, RuleWords] = field(default_factory=dict)
    # For a unit, other units' spellings joined by commas, with how many of them make one.
    conversions: dict[str, dict[str, float]] = field(default_factory=dict)
    sql: dict[str, str] = field(default_factory=dict)
    fingerprint: str = ""

    @cached_property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.timezone)

    def topic(self, name: str) -> Topic:
        if name not in self.topics:
            raise PlanError(f"There is no topic {name!r}. The topics are: {', '.join(self.topics)}.")
        return self.topics[name]

    def lineage(self, name: str) -> list[str]:
        """A topic, then those that it extends, nearest first."""
        parent = self.topics[name].extends
        return [name, *self.lineage(parent)] if parent else [name]

    def field(self, topic: str, path: str) -> Field:
        """The field at the end of a dotted path of links."""
        owner = self.topic(topic)
        name, _, rest = path.partition(".")
        if name not in owner.fields:
            known = ", ".join(n for n, f in owner.fields.items() if not f.hidden)
            raise PlanError(f"The topic {topic} has no field {name!r}. Its fields are: {known}.")
        found = owner.fields[name]
        if rest and not found.link:
            raise PlanError(f"The field {name} of {topic} is not a link, so {path!r} leads nowhere.")
        return self.field(found.link, rest) if rest else found
