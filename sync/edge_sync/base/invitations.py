"""Pairing codes as people are given them: a command to type, a QR code, or a page of both."""

import sys
from html import escape
from pathlib import Path
from typing import NamedTuple

from edge_sync import files
from edge_sync.base.identity import NEEDS_EXTRA
from edge_sync.errors import SyncError

try:
    import segno
except ImportError as missing:
    raise SyncError(NEEDS_EXTRA) from missing

_PAGE = """<!doctype html><meta charset="utf-8"><title>Pairing codes</title>
<style>section {{ break-inside: avoid; border-bottom: 1px dashed; padding: 1em; font-family: sans-serif }}</style>
{}"""


class Invitation(NamedTuple):
    name: str
    address: str
    code: str

    @property
    def url(self) -> str:
        """What the QR code says. `sync` takes it as it is."""
        return f"{self.address}#{self.code}"

    @property
    def command(self) -> str:
        return f"edge-copilot sync {self.address} --code {self.code}"


def print_qr(invitation: Invitation) -> None:
    segno.make_qr(invitation.url).terminal(compact=(sys.stdout.encoding or "").lower().startswith("utf"))
    sys.stdout.flush()


def write_sheet(invitations: list[Invitation], path: Path) -> None:
    sections = "".join(
        f"<section><h2>{escape(each.name)}</h2>{segno.make_qr(each.url).svg_inline(scale=4)}"
        f"<p><code>{escape(each.command)}</code></p></section>\n"
        for each in invitations
    )
    try:
        files.write_whole(path, [_PAGE.format(sections).encode(errors="replace")], mode=0o600)
    except OSError as error:
        raise SyncError(files.trouble(path, error)) from error
