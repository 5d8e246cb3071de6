"""The words of one reading of a question, as the planner's steps hand them on."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from edge_copilot.agent.kindred import is_countable
from edge_copilot.agent.senses import Sense
from edge_copilot.agent.tokens import ENGLISH, keys
from edge_copilot.packs import Field, Pack, Topic
from edge_copilot.query import plan as p

NOUNS = ("topic", "field", "unit", "bucket", "set", "record")
MODIFIERS = ("filter", "entity", "period", "outcome", "my", "every", "total", "rank", "newest", "bound", "distinct")
# What it costs to bring in a topic that no word names, and to reach a linked one.
IMPLIED, LINKED = 0.7, 0.3


class Unread(Exception):
    """This way to read the question leaves `words` with no part in a plan."""

    def __init__(self, words: str = "") -> None:
        self.words = words


@dataclass(eq=False)
class Mention:
    sense: Sense
    text: str
    start: int
    # The roles of the joining words before it. It is `tight` where nothing at all stands before it.
    lead: set[str] = field(default_factory=set)
    tight: bool = False
    plural: bool = False
    negation: str = ""
    asked: bool = False
    # Whether nothing else is allowed: "inspected only by drone".
    only: bool = False
    by: str = ""
    total: str = ""
    rank: str = ""
    newest: str = ""
    bounds: list[p.Bound] = field(default_factory=list)
    # The field of `via_topic` that a name or a period was said of.
    via: str = ""
    via_topic: str = ""

    @property
    def kind(self) -> str:
        return self.sense.kind

    @property
    def coordinated(self) -> bool:
        return bool(self.lead & {"and", "or", "but"})


@dataclass
class Request:
    mentions: list[Mention]
    flags: set[str] = field(default_factory=set)
    # The topics that some dropped word was dropped for.
    about: set[str] = field(default_factory=set)
    visual: str = ""
    # "most" or "least", for the ranking and for the order in time.
    direction: str = ""
    by_date: str = ""
    limit: int | None = None
    unit: str = ""
    cost: float = 0


def is_periodic(pack: Pack, topic: str) -> bool:
    """Whether a topic's rows were a table's columns, one for each year or month."""
    source = pack.sources.get(pack.topics[topic].source) if topic else None
    return source is not None and source.by_year


def is_happening(words: str) -> bool:
    return bool(words) and keys(words)[-1] in keys(ENGLISH["happenings"])


def only_begins_heading(item: Mention, pack: Pack) -> bool:
    """Whether a noun was taken for the state of what it names: "bridges" for "bridge condition"."""
    title = keys(pack.topics[item.sense.topic].fields[item.sense.field].title) if item.kind == "field" else ()
    stated = bool(title) and title[-1] in keys(ENGLISH["conditions"]) and title[:-1] == keys(item.text)
    return pack.inferred and stated and (item.plural or is_countable(item.text))


def year_as_date(year: Field, topic: Topic) -> Field | None:
    """A year is a number to average, and has a twin to compare with a period."""
    twins = (field for field in topic.fields.values() if field.type == "date" and field.brings == (year.name,))
    return next(twins, None) if year.type == "number" else None


def holds_visits(pack: Pack, name: str) -> bool:
    """Whether each of a topic's rows tells how one thing was on one day, so that the latest tells how it is."""
    topic = pack.topics[name]
    listed = any(field.link and not pack.topics[field.link].entity for field in topic.fields.values())
    own = not listed or bool(part_links(pack, name))
    return topic.dated and pack.assets.field in topic.fields and own and not is_happening(topic.noun)


def only_visits(pack: Pack) -> str:
    """An inferred pack's topic of visits, if it has just one."""
    names = [name for name in pack.topics if pack.inferred and holds_visits(pack, name) and not part_links(pack, name)]
    names = [name for name in names if not is_periodic(pack, name)]
    return names[0] if len(names) == 1 else ""


def part_links(pack: Pack, name: str) -> list[Field]:
    """An inferred topic's links to things that an asset has, such as a clinic's fridges."""
    links = [field for field in pack.topics[name].fields.values() if field.link and pack.inferred]
    return [f for f in links if pack.topics[f.link].entity and pack.assets.field in pack.topics[f.link].fields]


class Step:
    """A step that rewrites a request's mentions in place."""

    def __init__(self, request: Request, pack: Pack) -> None:
        self.request, self.items, self.pack = request, request.mentions, pack

    def _each(self, *kinds: str) -> Iterator[tuple[int, Mention]]:
        for item in [item for item in self.items if item.kind in kinds]:
            if item in self.items:
                yield self.items.index(item), item

    def _at(self, index: int) -> Mention:
        return self.items[index] if 0 <= index < len(self.items) else Mention(Sense(""), "", -1)

    def _drop(self, item: Mention) -> None:
        """What joined it to the words before now joins the next one."""
        following = self._at(self.items.index(item) + 1)
        following.lead, following.tight = following.lead | item.lead, item.tight and following.tight
        self.items.remove(item)

    def _field(self, item: Mention) -> Field | None:
        return self.pack.topics[item.sense.topic].fields[item.sense.field] if item.kind == "field" else None

    def _is_number(self, item: Mention) -> bool:
        declared = self._field(item)
        return item.kind == "unit" or (declared is not None and declared.type == "number")

    def _noun_from(self, index: int, *, numbers: bool = True) -> Mention | None:
        """The noun that the words from `index` lead up to: the last of a compound."""
        found = None
        for item in self.items[index:]:
            first = item is self.items[index]
            if (found and not item.tight) or (
                item.lead - {"a", "of"} if first else item.lead & {"verb", "that", "with", "at", "of"}
            ):
                break
            noun = item.kind in NOUNS or item.sense.role == "noun"
            if found and (item.sense.role in ("verb", "most", "least") or (self._is_number(item) and not numbers)):
                break
            if (
                found
                and found.kind == item.kind == "topic"
                and all(self.pack.topics[o.sense.topic].entity for o in (found, item))
            ):
                break
            if noun and not (found and item.kind == "filter" and found.kind != "filter"):
                found = item
                if item.plural or item.text.endswith(("'s", "’s")):
                    break
            elif (found and found.kind != "filter" and item.kind != "filter") or item.kind not in (
                *MODIFIERS,
                "quantity",
                "not",
            ):
                break
        return found

    def _noun_before(self, index: int) -> Mention | None:
        nouns = [item for item in self.items[:index] if item.kind in NOUNS or item.sense.role == "noun"]
        return nouns[-1] if nouns else None
