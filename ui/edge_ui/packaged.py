"""Starting the app inside a package that `flet build` made. There is no server here, and no command line."""

import os
from contextlib import closing
from functools import partial
from pathlib import Path

import edge_models
import flet as ft

from edge_copilot.copilot import default_home
from edge_ui.device import Device
from edge_ui.shell import open_page


def run(assets: Path) -> None:
    if ft.utils.is_linux_server() or os.environ.get("FLET_FORCE_WEB_SERVER"):
        raise SystemExit("Flet would serve the app to the network, with no login. Set DISPLAY, or use `app --web`.")
    if ft.utils.is_mobile():
        # The only folder that an app may keep files in. A desktop shares the command line's.
        storage = Path(os.environ["FLET_APP_STORAGE_DATA"])
        os.environ.setdefault("EDGE_COPILOT_HOME", str(storage / "home"))
        os.environ.setdefault("EDGE_COPILOT_MODELS", str(storage / "models"))
        os.environ.setdefault("MPLCONFIGDIR", str(storage / "matplotlib"))
    # A bundled model is used where it lies, until one is installed.
    bundled = None if edge_models.installed() else next(assets.glob("*.gguf"), None)
    with closing(Device(default_home(), str(bundled) if bundled else None, None)) as device:
        ft.run(partial(open_page, device), assets_dir=str(assets))
