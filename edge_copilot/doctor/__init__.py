"""Checks of a device and its home, each with what to do about a fault."""

from pathlib import Path

from edge_copilot.doctor import device, home
from edge_copilot.doctor.findings import Finding

__all__ = ["Finding", "examine"]


def examine(folder: Path, model: str | None = None) -> list[Finding]:
    """`model` is a name, a file, "none", or by default the model in use."""
    return [
        *device.install(),
        *device.models(model),
        *device.disk(folder),
        *home.clock(folder),
        *home.store(folder),
    ]
