"""Install or upgrade Edge Copilot from the kit that holds this file. It asks nothing, and uses no network.

Each release gets a folder of its own. The launcher is pointed at a new one only once that has passed its checks.
"""

# This file is copied into the kit and runs before anything is installed, so it uses the standard library alone.
from __future__ import annotations

import argparse
import hashlib
import json
import os
import platform
import shlex
import shutil
import subprocess
import sys
import tempfile
import venv
from pathlib import Path
from typing import Any

FORMAT = 1
MANIFEST = "kit.json"
WINDOWS = os.name == "nt"


class InstallError(Exception):
    pass


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def this_machine() -> str:
    """What the wheels that are built here need of a device."""
    return f"Python {sys.version_info[0]}.{sys.version_info[1]} on {platform.system()} {platform.machine()}"


def data_folder() -> Path:
    if WINDOWS:
        return Path(os.environ.get("LOCALAPPDATA") or Path.home() / "AppData" / "Local")
    if platform.system() == "Darwin":
        return Path.home() / "Library" / "Application Support"
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local" / "share")


def checked_manifest(kit: Path) -> dict[str, Any]:
    try:
        manifest: dict[str, Any] = json.loads((kit / MANIFEST).read_bytes())
        if manifest["format"] > FORMAT:
            raise InstallError("This kit is newer than this installer. Run the install.py that came with it.")
        if manifest["machine"] != this_machine():
            raise InstallError(f"This kit is for {manifest['machine']}, and this is {this_machine()}.")
        for name, expected in manifest["files"].items():
            with (kit / name).open("rb") as file:
                if hashlib.file_digest(file, "sha256").hexdigest() != expected:
                    raise InstallError(f"{kit / name} does not match its checksum. Copy the kit again.")
    except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise InstallError(f"The kit is incomplete or damaged ({error}). Copy it again.") from error
    return manifest


def python_of(release: Path) -> Path:
    return release / "Scripts" / "python.exe" if WINDOWS else release / "bin" / "python"


def run(release: Path, what: str, *arguments: str | Path) -> None:
    # The device's own settings must not send pip to an index, nor Python to other packages.
    settings = {name: value for name, value in os.environ.items() if not name.startswith(("PIP_", "PYTHON"))}
    command = [str(part) for part in (python_of(release), "-I", *arguments)]
    if subprocess.run(command, env={**settings, "PIP_CONFIG_FILE": os.devnull}, stdin=subprocess.DEVNULL).returncode:
        raise InstallError(f"{what} failed, for the reason above.")


def install_wheels(kit: Path, manifest: dict[str, Any], release: Path) -> None:
    """With the kit's own pip, since Debian's Python comes without one."""
    venv.create(release, symlinks=not WINDOWS)
    wheels = [kit / name for name in manifest["files"] if name.startswith("wheels/")]
    pip = next((wheel for wheel in wheels if wheel.name.startswith("pip-")), None)
    if pip is None:
        raise InstallError("The kit holds no pip. Write it again.")
    options = ["--quiet", "--no-index", "--no-cache-dir", "--disable-pip-version-check"]
    run(release, "Installing the packages", pip / "pip", "install", *options, *(w for w in wheels if w != pip))


def write_whole(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    part = path.with_name(f"{path.name}.part")
    with part.open("w", encoding="utf-8") as file:
        file.write(text)
        file.flush()
        os.fsync(file.fileno())
    part.chmod(0o755)
    part.replace(path)


def launcher_in(prefix: Path) -> Path:
    return prefix / ("edge-copilot.cmd" if WINDOWS else "edge-copilot")


def point_launcher_at(release: Path, launcher: Path) -> None:
    if WINDOWS:  # relative to itself, since cmd does not read a path with accents as UTF-8
        write_whole(launcher, f'@"%~dp0{python_of(release).relative_to(launcher.parent)}" -I -m edge_copilot %*\n')
    else:
        write_whole(launcher, f'#!/bin/sh\nexec {shlex.quote(str(python_of(release)))} -I -m edge_copilot "$@"\n')


def add_to_menu(launcher: Path, window: bool) -> Path:
    """With no window, the app is served to the browser for as long as its terminal stays open."""
    command = "app" if window else "app --web"
    if WINDOWS:
        entry = Path(os.environ["APPDATA"], "Microsoft", "Windows", "Start Menu", "Programs", "Edge Copilot.cmd")
        text = f'@chcp 65001 >nul\n@"{str(launcher).replace("%", "%%")}" {command}\n'
    elif platform.system() == "Darwin":
        entry = Path.home() / "Applications" / "Edge Copilot.command"
        text = f"#!/bin/sh\nexec {shlex.quote(str(launcher))} {command}\n"
    else:
        entry = data_folder() / "applications" / "edge-copilot.desktop"
        # A desktop entry is unescaped twice: as a string, then as a command.
        escapes = {"\\": "\\\\\\\\", '"': '\\\\"', "`": "\\\\`", "$": "\\\\$", "%": "%%"}
        program = "".join(escapes.get(letter, letter) for letter in str(launcher))
        text = f'[Desktop Entry]\nType=Application\nName=Edge Copilot\nExec="{program}" {command}\n'
        text += f"Terminal={str(not window).lower()}\n"
    write_whole(entry, text)
    return entry


def install(kit: Path, prefix: Path) -> None:
    say("Checking the kit.")
    manifest, launcher, releases = checked_manifest(kit), launcher_in(prefix), prefix / "releases"
    before = launcher.read_text(encoding="utf-8") if launcher.exists() else ""
    releases.mkdir(parents=True, exist_ok=True)
    release = Path(tempfile.mkdtemp(prefix=f"{manifest['version']}-", dir=releases))
    try:
        say(f"Installing Edge Copilot {manifest['version']} in {release}.")
        install_wheels(kit, manifest, release)
        run(release, "Checking the new release", "-m", "edge_sync.kit.settling", "try", kit)
        point_launcher_at(release, launcher)
    except BaseException:
        shutil.rmtree(release, ignore_errors=True)
        say("The release that was here is still in use, and the home is as it was." if before else "Not installed.")
        raise
    # Only now is the real home opened, since a release may bring it to a format that the one before refuses.
    run(release, "Setting up (run this again to finish)", "-m", "edge_sync.kit.settling", "apply", kit)
    entry = add_to_menu(launcher, bool(manifest["client"]))
    for other in releases.iterdir():
        # The one before is kept, since it may be running.
        if other != release and other.name not in before:
            shutil.rmtree(other, ignore_errors=True)
    say(f"Installed. The command is {launcher}, and {entry} opens the app.")


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--prefix", type=Path, default=data_folder() / "edge-copilot-program", metavar="DIR")
    prefix = parser.parse_args(arguments).prefix
    try:
        install(Path(__file__).resolve().parent, prefix.expanduser().resolve())
    except (InstallError, OSError) as error:
        say(f"install.py: {error}")
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
