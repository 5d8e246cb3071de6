from contextlib import closing
from pathlib import Path
from typing import NamedTuple

import apsw
import pytest
from hypothesis import settings

from edge_copilot import Copilot
from edge_copilot.demo import Facts, generate

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def private_home(tmp_path, monkeypatch):
    monkeypatch.setenv("EDGE_COPILOT_HOME", str(tmp_path / "default-home"))


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not (folder / "public-data").is_dir():
        pytest.skip("the public data is not beside this checkout")
    return folder


class DemoField(NamedTuple):
    folder: Path
    facts: Facts


class Bridges(NamedTuple):
    pack: Path
    records: Path


def imported(home, folder, pack=None):
    with Copilot(home, model="none") as copilot:
        assert copilot.import_files([folder], pack=pack).rejected == 0
    return home


@pytest.fixture(scope="session")
def demo_field(tmp_path_factory):
    """The fictional field and what is true of it on `facts.today`. Copy the folder before changing it."""
    folder = tmp_path_factory.mktemp("demo-field")
    return DemoField(folder, generate(folder))


@pytest.fixture(scope="session")
def demo_original(tmp_path_factory, demo_field):
    """The home that `demo_home` copies. Wider-scoped fixtures may open it, if they import and record nothing."""
    return imported(tmp_path_factory.mktemp("demo-home"), demo_field.folder)


@pytest.fixture
def demo_home(tmp_path, demo_original):
    """A home of this test's own, holding the demo field."""
    return copy_home(demo_original, tmp_path / "demo-home")


@pytest.fixture(scope="session")
def public_original(tmp_path_factory, shared):
    return imported(tmp_path_factory.mktemp("public-home"), shared / "public-data" / "oilfield")


@pytest.fixture
def public_home(tmp_path, public_original):
    """A home of this test's own, holding the public oil field, whose today is 2027-01-15."""
    return copy_home(public_original, tmp_path / "public-home")


@pytest.fixture(scope="session")
def bridges():
    """A tiny pack for another trade, on New Zealand time, and its fictional records."""
    return Bridges(Path(__file__).parent / "packs" / "bridges", Path(__file__).parent / "packs" / "bridge_records")


@pytest.fixture
def bridges_home(tmp_path, bridges):
    return imported(tmp_path / "bridges-home", bridges.records, bridges.pack)


def copy_home(original, home):
    # Not a copy of the files: closing one of them would drop the locks of any connection that is open on it.
    home.mkdir()
    source, copy = (apsw.Connection(str(folder / "shared.db")) for folder in (original, home))
    with closing(source), closing(copy), copy.backup("main", source, "main") as backup:
        backup.step()
    return home
