import os
from pathlib import Path

from edge_ui.packaged import run

run(Path(os.environ.get("FLET_ASSETS_DIR") or Path(__file__).parent / "assets"))
