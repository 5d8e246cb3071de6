"""The questions and the records that a run uses. Answering can write, so each pass gets its own copy of the home."""

import tempfile
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from hashlib import sha256
from pathlib import Path

import apsw

from edge_bench.device.results import SuiteUsed
from edge_bench.suites import Case, read_suite
from edge_copilot import Copilot
from edge_copilot.demo import frozen
from edge_copilot.errors import InputError
from edge_copilot.store.database import explained
from edge_copilot.store.shared import Store


@dataclass(frozen=True)
class Material:
    cases: list[Case]
    suite: SuiteUsed
    scratch: Path
    warnings: tuple[str, ...] = ()

    def fresh_home(self) -> Path:
        home = Path(tempfile.mkdtemp(prefix="home-", dir=self.scratch))
        with closing(Store(self.scratch / "original")) as original:
            _copy(original, home)
        return home


def gather(store: Store, scratch: Path, suite: Path | None, data: Sequence[Path], pack: Path | None) -> Material:
    """The frozen suite on the demo field, or `suite` on `data` or else on the records in `store`."""
    if suite is None and (data or pack):
        raise InputError("The built-in suite is about the demo field. With your own data, give your own --suite too.")
    if pack and not data:
        raise InputError("--pack says how to read --data, so give that too.")
    cases, home, warnings = read_suite(suite or frozen.SUITE_FILE), scratch / "original", []
    if suite is None:
        data = [scratch / "field"]
        frozen.write_field(data[0])
    if data:
        with Copilot(home, model="none") as copilot:
            if rejected := copilot.import_files(data, pack=pack).rejected:
                warnings.append(f"{rejected:,} of the data's records were rejected. `import` tells which, and why.")
    elif store.has_pack:
        home.mkdir()
        _copy(store, home)
    else:
        raise InputError(f"{store.home} holds no records for the suite to ask about. Import some, or give --data.")
    name = suite.name if suite else f"demo {frozen.SUITE_VERSION}"
    digest = sha256(ascii(cases).encode()).hexdigest()[:12]
    return Material(cases, SuiteUsed(name, digest), scratch, tuple(warnings))


def _copy(store: Store, home: Path) -> None:
    """Of the shared records alone: nobody's chats or notes. Copying the file itself would drop its locks."""
    path = home / store.path.name
    with explained(path), closing(apsw.Connection(str(path))) as copy, copy.backup("main", store.db, "main") as backup:
        backup.step()
