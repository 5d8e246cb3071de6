"""The interface's wording, which is in the TOML files of `english/`."""

from edge_copilot.datafiles import wording


class Words:
    """One file's phrases. `say("saved", name=name)` fills the phrase's {name}, and what fills it stays plain text."""

    def __init__(self, file: str) -> None:
        self._file = f"english/{file}.toml"

    def __call__(self, key: str, /, **values: object) -> str:
        """A phrase that is a table of `one` and `other` is chosen by the value `count`."""
        phrase = wording("edge_ui", self._file)
        for part in key.split("."):
            phrase = phrase[part]
        if isinstance(phrase, dict) and "count" in values:
            phrase = phrase["one" if values["count"] == 1 else "other"]
        return str(phrase).format(**values)
