"""A note in a remote's journal. An object counts as being on the remote only once a note names it."""

import json
from dataclasses import asdict, dataclass, field
from datetime import datetime

from edge_sync import objects
from edge_sync.errors import Damaged, SyncError

MAX_KEYS = 20_000


@dataclass(frozen=True)
class Note:
    # Who wrote it, when by their own clock, and with which pack. None of these orders anything.
    writer: str
    at: str
    pack: str
    # Random, so that a restored remote never holds the same note under the same number by chance.
    nonce: str
    added: list[str] = field(default_factory=list)
    # Objects found damaged or missing, for a device that has them to send again.
    lost: list[str] = field(default_factory=list)
    # The numbers of damaged notes that this one makes up for.
    replaces: list[int] = field(default_factory=list)
    # Whether its writer's records are a demo's. Earlier releases leave it out.
    fictional: bool = False

    def encode(self) -> bytes:
        return objects.pack(json.dumps({"format": objects.FORMAT, **asdict(self)}, separators=(",", ":")).encode())

    @classmethod
    def decode(cls, data: bytes) -> "Note":
        try:
            said = json.loads(objects.unpack(data))
            if said["format"] > objects.FORMAT:
                raise SyncError("The remote has been written to by a newer release. Upgrade Edge Copilot.")
            said = {"fictional": False} | said
            note = cls(**{name: said[name] for name in cls.__dataclass_fields__})
            well_formed = (
                all(isinstance(text, str) and len(text) <= 200 for text in (note.writer, note.pack, note.nonce))
                and all(isinstance(listed, list) for listed in (note.added, note.lost, note.replaces))
                and all(map(objects.is_object, note.added + note.lost))
                and all(type(number) is int for number in note.replaces)
                and isinstance(note.fictional, bool)
                and datetime.fromisoformat(note.at).tzinfo
            )
        except (ValueError, TypeError, KeyError, RecursionError) as error:
            raise Damaged("it cannot be read") from error
        if not well_formed:
            raise Damaged("it is malformed")
        return note
