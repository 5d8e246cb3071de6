"""A request that is only partly in known words, read by what it must hold: an order, its object and one new figure.

The figure is the only one that is not in force already. The request is then put in plain words and read again.
"""

from dataclasses import dataclass
from datetime import date
from itertools import pairwise

from edge_copilot.agent.spelling import is_word
from edge_copilot.agent.tokens import tokenise
from edge_copilot.documents.outline import PROTOCOL
from edge_copilot.documents.quantities import pattern
from edge_copilot.field import rule_changes
from edge_copilot.field.lookup import find_record
from edge_copilot.field.statements.bounds import days_of, scopes_of
from edge_copilot.field.statements.clauses import Clause, harmless
from edge_copilot.field.statements.pieces import Piece, say
from edge_copilot.field.statements.proposed import Context
from edge_copilot.field.statements.vocabulary import mentions
from edge_copilot.field.values import in_unit
from edge_copilot.packs.schema import Setting
from edge_copilot.rules.settings import Scope
from edge_copilot.store.rows import dig

_NONE = Piece("", ())
_OLD = ("denied", "recorded", "from")
_OF_RULES = (
    "decree",
    "rule",
    "rule_glue",
    "setting",
    "cue",
    "about",
    "insisted",
    "willed",
    "ordering",
    "polite",
    "courtesy",
    "wanted",
)
_STEPS = ("by", "another", "extra")
_PLACING = ("for", "on", "in", "at")


@dataclass(frozen=True)
class Gist:
    """`request` is empty where a change is plainly wanted but can't be made out. If not `sure`, it is only offered."""

    request: str
    sure: bool = False


class GistReader:
    def __init__(self, context: Context, clauses: list[Clause]) -> None:
        self.context, self.desk, self.pack = context, context.desk, context.desk.pack
        self.clauses = clauses
        self.pieces = [piece for clause in clauses for piece in clause.placed()]
        self.pairs = list(pairwise([_NONE, *self.pieces]))

    def read(self) -> Gist | None:
        absent = {p.text.upper() for p in self.pieces if p.has("absent") and not p.has("entity", "filter")}
        if absent or self._withheld:
            return None
        records = {sense.ids[0] for piece in self.pieces for sense in piece.of("record")}
        if records:
            return self._correction(records.pop()) if len(records) == 1 else None
        named = any(piece.has("entity", "setting") and not piece.has("quantity") for piece in self.pieces)
        pointed = self.context.subject and not named and any(piece.has("pointer") for piece in self.pieces)
        return self._rule_change() or (self._correction(self.context.subject) if pointed else None)

    @property
    def _withheld(self) -> bool:
        """Whether it hedges, or is someone else's."""
        hedged = any(p.has("doubt") and not p.has("rule_glue", "setting", "period", "decree") for p in self.pieces)
        quoted = any(piece.has("quoted") for piece in self.pieces)
        return hedged or quoted or mentions(self.context.message, "distancing")

    @property
    def _ordered(self) -> bool:
        """Whether a clause with something of the trade in it, or one that points at the rest, gives an order."""
        return any(
            piece.commands
            or piece.has("willed")
            or (piece.has("verb", "ordering") and piece.opens and not piece.closes)
            for piece in self.pieces
        ) or any(clause.has("polite", "courtesy") and clause.pieces[-1].has("verb") for clause in self.clauses)

    @property
    def _codes(self) -> set[str]:
        return set(PROTOCOL.findall(self.context.message.upper()))

    def _figures(self, unit: str) -> list[tuple[Piece, float, Piece]]:
        """Each amount that can be in a unit, with its value in that unit and the piece before it."""
        found = []
        for before, piece in self.pairs:
            coded = f"{before.text}-{piece.text}".upper() in self._codes
            for sense in piece.of("quantity")[:1] if not coded and not piece.text.isalpha() else ():
                value = in_unit(self.pack, sense.number, sense.unit or unit, unit) if unit else sense.number
                if value is not None and (unit or sense.unit in ("", "×")):
                    found.append((piece, value, before))
        return found

    def _new(self, unit: str, current: set[float], others: set[float]) -> Piece | None:
        figures = self._figures(unit)
        # "From 3 m" is the old value only where another follows.
        new = [each for each in figures if each[1] not in current and not each[2].has(*_OLD[: 1 + len(figures)])]
        new = [each for each in new if each[1] not in others] or new
        mismatch = any(before.has("denied", "recorded") and value not in current for _, value, before in figures)
        if mismatch or len({value for _, value, _ in new}) != 1:
            return None
        # A step, a rate or a rough figure is not the value itself.
        piece, _, before = new[0]
        after = next((later for earlier, later in self.pairs if earlier is piece), _NONE)
        return None if before.has("roughly") or before.text.lower() in _STEPS or after.text.lower() == "per" else piece

    def _correction(self, key: str) -> Gist | None:
        if not (self._ordered or any(piece.has("wrong", "insisted", "arrow") for piece in self.pieces)):
            return None
        if any(piece.has("condition") for piece in self.pieces) or mentions(self.context.message, "disowning"):
            return None
        record = find_record(self.desk.store, key)
        slots = {name: slot for name, slot in record.sheet.slots.items() if slot.type == "number"}
        named = {s.field for p in self.pieces for s in p.of("slot") if s.topic == record.sheet.source.name}
        # "Labor cost" names a part, and not the whole too.
        wholes = {slots[name].field.part_of for name in named & slots.keys()}
        found = []
        for name, slot in slots.items():
            current = dig(record.values(), name)
            figures = self._figures(slot.field.unit)
            new = self._new(slot.field.unit, {current}, set())
            score = (
                any(value == current for _, value, _ in figures),
                name in named and slot.field.name not in wholes,
                new is not None and bool(new.of("quantity")[0].unit),
            )
            found += [(score, slot, new)] if new and any(score) else []
        best = [each for each in found if each[0] == max(score for score, _, _ in found)]
        amounts = {piece.text for piece in self.pieces if piece.has("quantity") and not piece.text.isalpha()}
        if len(best) != 1 or len(amounts) > 1 + best[0][0][0]:
            return None
        (has_old, is_named, _), slot, new = best[0]
        before = next(earlier for earlier, later in self.pairs if later is new)
        stated = before.has("wanted", "insisted", "copula", "being", "ordering", "evidence") or (
            has_old and self._ordered
        )
        if not stated or (named & slots.keys() and not is_named and not has_old):
            return None
        amount = new.of("quantity")[0]
        request = say("correct", id=key, field=slot.title, value=f"{amount.number} {amount.unit}".strip())
        return Gist(request, self._plainly_own() and (self._ordered or has_old or is_named))

    def _rule_change(self) -> Gist | None:
        starts = self._starts()
        dated = any(day >= self.desk.today for day in starts)
        announced = any(piece.has("announces", "immediately") for piece in self.pieces)
        decreed = any(piece.has("decree") for piece in self.pieces)
        if not (self._ordered or dated or announced or decreed) or any(p.has("past") for p in self._beside_figures()):
            return None
        ranked = sorted(((self._evidence(s), s) for s in rule_changes.changeable(self.pack)), key=lambda e: e[0])
        fitting = [(score, s, new) for score, s in ranked if any(score[:3]) and (new := self._new_value(s))]
        if not fitting:
            named = self._ordered and any(piece.has("setting") for piece in self.pieces)
            ahead = announced or any(day > self.desk.today for day in starts)
            measured = any(sense.unit for piece in self.pieces for sense in piece.of("quantity"))
            return Gist("") if measured and (named or ahead) else None
        score, setting, new = fitting[-1]
        scopes = list(dict.fromkeys(scope for piece in self.pieces for scope in scopes_of(self.context, piece)))
        rival = len(fitting) > 1 and fitting[-2][0] == score
        if rival or len(starts) > 1 or len(dict(scopes)) < len(scopes) or mentions(self.context.message, "excepting"):
            return Gist("") if self._ordered or announced else None
        amount = new.of("quantity")[0]
        request = say(
            "change_rule",
            label=setting.label,
            value=f"{amount.number} {amount.unit or setting.unit}".strip(),
            scope=f"for {' in '.join(key for _, key in scopes)}" if scopes else say("everywhere"),
            start=say("from_day", day=min(starts, default=self.desk.today)),
        )
        # An order with no sign of a rule in it may be about a list, as in "keep those over 5".
        ruling = dated or announced or any(piece.has("rule", "setting") for piece in self.pieces) or bool(self._codes)
        firm = (self._ordered or dated or announced) and self._plainly_own() and self._plainly_bounded(scopes)
        return Gist(request, firm) if ruling else None

    def _beside_figures(self) -> list[Piece]:
        return [piece for clause in self.clauses if clause.has("quantity") for piece in clause.pieces]

    def _starts(self) -> set[date]:
        found = set()
        for index, (before, piece) in enumerate(self.pairs):
            marked = any(other.has("starts", "decree") for other in self.pieces[max(index - 3, 0) : index])
            days = days_of(self.context, piece) if not piece.has("quantity", "cue") else None
            if days and not before.has("ends") and (marked or piece.has("tomorrow")):
                found.add(days[0])
        return found

    def _evidence(self, setting: Setting) -> tuple[bool, bool, bool, int]:
        """Whether the message has its name, its code, and its cues; then how many of its words."""

        def own(*kinds: str) -> list[float]:
            return [s.number for p in self.pieces for s in p.senses if s.kind in kinds and s.field == setting.name]

        text, words = self.context.message, self.pack.rule_words.get(setting.name)
        cited = {c for v in self.desk.session.book.values[setting.name] for c in PROTOCOL.findall(v.citation)}
        cued = words is not None and len(set(own("cue"))) == len(words.cues) > 0
        # A rule change is worded like a memo, which the pack can read.
        worded = all(pattern(cue).search(text) for cue in (*setting.cues, setting.near) if cue)
        worded = worded and not (setting.unless and pattern(setting.unless).search(text))
        count = len(own("cue")) * 2 + len(own("about")) + worded
        return bool(own("setting")), bool(cited & self._codes), cued or worded, count

    def _new_value(self, setting: Setting) -> Piece | None:
        values = self.desk.session.book.values
        numbers = {name: {v.value for v in found if isinstance(v.value, int | float)} for name, found in values.items()}
        cited = {value.citation for value in values[setting.name]}
        beside = {n for name, found in values.items() if cited & {v.citation for v in found} for n in numbers[name]}
        figures = self._figures(setting.unit)
        # With one figure, it may well be in force for some other type.
        new = self._new(setting.unit, numbers[setting.name] if len(figures) > 1 else set(), beside)
        alone = len(figures) == 1 and figures[0][1] in numbers[setting.name]
        rest = [p for p in self.pieces if p.has("quantity") and p is not new and not p.text.isalpha()]
        return None if alone and any(piece.of("quantity")[0].unit for piece in rest) else new

    def _plainly_own(self) -> bool:
        """Whether nothing hints that it is another person's wish, or is not settled."""
        people = [p for p in self._beside_figures() if any(s.topic == self.pack.people for s in p.of("entity"))]
        # A rule's own condition leads to its figure.
        last = max(index for index, piece in enumerate(self.pieces) if piece.has("quantity"))
        supposed = any(p.has("condition") and (p.opens or index > last) for index, p in enumerate(self.pieces))
        supposed |= any(piece.text.lower() == "me" and before.has("cue") for before, piece in self.pairs)
        denied = any(a.has("denied") and not (b.has("quantity", "wanted", "wrong")) for a, b in pairwise(self.pieces))
        return not (people or supposed or denied) and all(map(self._leaves_it_standing, self.clauses))

    def _leaves_it_standing(self, clause: Clause) -> bool:
        if mentions(" ".join(piece.text for piece in clause.pieces if not piece.has(*_OF_RULES)), "frames"):
            return False
        orders = any(piece.has("verb", "ordering", "willed", "announces") for piece in clause.placed()[:2])
        dates = clause.has("starts") and clause.has("period", "tomorrow")
        within = (
            dates or clause.has("quantity", "record", "setting", "immediately", "because") or not clause.has("unknown")
        )
        scoped = any(scopes_of(self.context, piece) for piece in clause.pieces)
        return within or scoped or (orders and clause.has("pointer", "rule")) or harmless(clause, clause.mark == ":")

    def _plainly_bounded(self, scopes: list[Scope]) -> bool:
        """Whether no word that was not understood can narrow where or when it holds."""
        if not scopes and not any(piece.has("everywhere") for piece in self.pieces):
            return False
        if mentions(self.context.message, "narrowing") or any(p.has("retroactive") for p in self.pieces):
            return False
        nouns = {self.pack.assets.topic}
        for index, (before, piece) in enumerate(self.pairs):
            following = self.pieces[index + 1] if index + 1 < len(self.pieces) and not piece.closes else _NONE
            describes = bool(scopes_of(self.context, following)) or any(s.topic in nouns for s in following.of("topic"))
            placed = before.text.lower() in _PLACING and not before.closes
            dating = before.has("starts", "ends") and not before.closes and not following.has("quantity")
            odd = piece.has("unknown") and not piece.opens and (describes or dating or (placed and _is_name(piece)))
            days = days_of(self.context, piece) if not piece.has("quantity", "cue") else None
            stray = days is not None and (
                before.has("ends") or (days[1] > self.desk.today and days[0] not in self._starts())
            )
            if odd or stray or (before.has("everywhere") and not before.closes and piece.has("pointer", "unknown")):
                return False
        return True


def _is_name(piece: Piece) -> bool:
    return piece.text[0].isupper() or not all(is_word(token.word) for token in tokenise(piece.text))
