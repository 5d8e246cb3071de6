"""The benchmark's wording, from english.toml."""

from edge_copilot.datafiles import wording

ENGLISH = wording(__package__, "english.toml")
NOT_AVAILABLE: str = ENGLISH["report"]["not_available"]


def say(key: str, **values: object) -> str:
    table, name = key.split(".")
    return str(ENGLISH[table][name].format(**values))


def label(figure: str) -> str:
    return str(ENGLISH["figures"][figure][0])


def shown(figure: str, value: float | None) -> str:
    return NOT_AVAILABLE if value is None else str(ENGLISH["figures"][figure][1].format(value))
