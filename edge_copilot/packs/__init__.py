"""Packs: all that the product knows about a trade, as TOML and SQL."""

from edge_copilot.packs.loader import builtin_files, builtin_names, load_pack, read_pack_folder
from edge_copilot.packs.schema import Field, Pack, Source, Topic

__all__ = ["Field", "Pack", "Source", "Topic", "builtin_files", "builtin_names", "load_pack", "read_pack_folder"]
