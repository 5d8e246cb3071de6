import os
import subprocess
import sys
from pathlib import Path

import pytest
from needs import need_app, need_model


@pytest.mark.skipif(sys.platform == "win32", reason="it uses a Unix socket")
def test_the_app_answers_with_androids_libraries_and_no_child_process(tmp_path, demo_home):
    need_app()
    model = need_model("smollm2-135m")
    (tmp_path / "assets").mkdir()
    (tmp_path / "assets" / model.path.name).symlink_to(model.path)
    demo_home.rename(tmp_path / "home")
    settings = {name: value for name, value in os.environ.items() if not name.startswith(("EDGE_COPILOT", "FLET"))}
    settings |= {
        "EDGE_COPILOT_THREADS": "1",
        "FLET_PLATFORM": "android",
        "FLET_APP_STORAGE_DATA": str(tmp_path),
        "FLET_ASSETS_DIR": str(tmp_path / "assets"),
        "FLET_SERVER_UDS_PATH": "app.sock",
    }
    script = Path(__file__).with_name("as_on_android.py")
    done = subprocess.run(
        [sys.executable, "-P", script], cwd=tmp_path, env=settings, capture_output=True, text=True, timeout=240
    )
    assert done.returncode == 0 and "Traceback" not in done.stderr, done.stderr
