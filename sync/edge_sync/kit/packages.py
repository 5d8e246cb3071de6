"""The wheels and the Flet client that go into a kit. Getting them is the only step that needs the network."""

import json
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import zipfile
from collections.abc import Sequence
from importlib import import_module
from importlib.metadata import distribution, distributions
from pathlib import Path

import platformdirs

from edge_copilot.errors import InputError

_PRODUCT, _LLAMA = "edge-copilot", "llama-cpp-python"


def _source() -> str:
    """Wherever this release was installed from (PEP 610)."""
    installed = distribution(_PRODUCT)
    origin = json.loads(installed.read_text("direct_url.json") or "null")
    if origin is None:
        return f"=={installed.version}"
    control = origin.get("vcs_info")
    return f" @ {control['vcs']}+{origin['url']}@{control['commit_id']}" if control else f" @ {origin['url']}"


def collect_wheels(target: Path, extras: Sequence[str], folders: Sequence[Path]) -> None:
    """The versions that are installed here. llama.cpp comes from `folders` or run.py's cache, and is never compiled."""
    versions = {each.name.lower().replace("_", "-"): each.version for each in distributions()}
    cache = platformdirs.user_cache_path("edge-copilot-setup", False, opinion=False) / "wheels"
    places = folders or sorted(cache.glob(f"{versions.get(_LLAMA)}-{sysconfig.get_platform()}"))
    given = [wheel for folder in places for wheel in folder.glob("*.whl")]
    llama = [wheel for wheel in given if wheel.name.startswith("llama_cpp_python-")]
    if len(llama) != 1:
        raise InputError(
            f"A kit needs one built wheel of {_LLAMA}, and {len(llama)} were found. "
            f"Build one with `pip wheel --no-deps -w DIR {_LLAMA}`, and give --wheels DIR."
        )
    with tempfile.TemporaryDirectory() as scratch:
        pins = Path(scratch, "constraints.txt")
        free = (_PRODUCT, _LLAMA, "pip", "setuptools")
        pins.write_text("\n".join(f"{name}=={v}" for name, v in versions.items() if name not in free), encoding="utf-8")
        command = [sys.executable, "-m", "pip", "wheel", "--quiet", "--wheel-dir", str(target), "-c", str(pins)]
        command += [str(wheel.resolve()) for wheel in given]
        command += ["pip", f"{_PRODUCT}[{','.join(extras)}]{_source()}"]
        if subprocess.run(command, stdout=sys.stderr).returncode:
            raise InputError("pip could not collect the wheels. Its reason is above.")


def collect_client(target: Path, archive: Path | None) -> Path:
    """The program that draws the app's window: the given release archive, or the one that Flet fetches."""
    try:
        flet = import_module("flet_desktop")
    except ImportError as error:
        raise InputError("The app is not installed here. Run `pip install edge-copilot[app]`.") from error
    name: str = flet.get_artifact_filename()
    zipped = name.endswith(".zip")
    target.mkdir()
    if archive:
        if not archive.is_file() or not (zipfile.is_zipfile if zipped else tarfile.is_tarfile)(archive):
            raise InputError(f"{archive} is not an archive like Flet's {name}.")
        return Path(shutil.copyfile(archive, target / name))
    try:
        unpacked = flet.ensure_client_cached()
    except OSError as error:
        raise InputError(
            f"Flet's client cannot be fetched ({error}). Give its {name} with --client, "
            "or use --no-client for devices that open the app in a browser."
        ) from error
    made = shutil.make_archive(str(target / "client"), "zip" if zipped else "gztar", unpacked)
    return Path(made).replace(target / name)
