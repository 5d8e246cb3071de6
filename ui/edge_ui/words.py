"""The interface's wording, which is in the TOML files of `english/`."""

from edge_copilot.datafiles import Phrases


class Words(Phrases):
    def __init__(self, name: str) -> None:
        super().__init__("edge_ui", f"english/{name}.toml", table="")
