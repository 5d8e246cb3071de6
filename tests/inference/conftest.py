import pytest

from edge_copilot import Copilot


class Trial:
    """An empty home, and a folder for files to import into it."""

    def __init__(self, folder):
        self.folder = folder
        self.copilot = Copilot(folder / "home", model="none")
        self.pack_file = folder / "home" / "pack" / "pack.toml"

    def load(self, files, **options):
        paths = [self.folder / "in" / name for name in files]
        for path, text in zip(paths, files.values(), strict=True):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text("".join(f"{line.strip()}\n" for line in text.strip().splitlines()), encoding="utf-8")
        return self.copilot.import_files(paths, **options)

    def value(self, plan):
        return self.copilot.query(plan).result.value

    def groups(self, plan):
        return {row[0]: row[1] for row in self.copilot.query(plan).result.rows}

    def fields(self, topic):
        return self.copilot.store.pack.topics[topic].fields


@pytest.fixture
def trial(tmp_path):
    made = Trial(tmp_path)
    with made.copilot:
        yield made
