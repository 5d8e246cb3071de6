"""Checks of the install, the model, the backend, memory and disk."""

import platform
import re
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import closing, suppress
from importlib.metadata import PackageNotFoundError, requires, version
from pathlib import Path

import apsw
import edge_models
from edge_models import Choose, Message, Model, ModelError, Prompt, catalog, machine
from edge_models.download import digest
from edge_models.hosts import host_for
from edge_models.library import embedding_model, is_wanted, models_folder

from edge_copilot.doctor.findings import Finding, finding

LOW_BYTES, FULL_BYTES = 2e9, 1e8
_FLET = ("flet", "flet-web", "flet-desktop")


def _version_of(name: str) -> str:
    try:
        return version(name)
    except PackageNotFoundError:
        return ""


def install() -> Iterator[Finding]:
    needed = [re.split(r"[^\w.-]", line)[0] for line in requires("edge-copilot") or () if ";" not in line]
    if missing := [name for name in needed if not _version_of(name)]:
        yield finding("install.missing", names=", ".join(missing))
    else:
        sqlite = apsw.sqlite_lib_version()
        yield finding("install.ok", version=version("edge-copilot"), python=platform.python_version(), sqlite=sqlite)
    flet = set(map(_version_of, _FLET))
    if "" in flet:
        yield finding("install.no_app")
    elif len(flet) > 1:
        yield finding("install.mixed", versions=", ".join(sorted(flet)))


def models(spec: str | None) -> Iterator[Finding]:
    model = None
    if not is_wanted(spec):
        yield finding("model.none")
    else:
        model = edge_models.resolve(spec)
        yield _hash(model)
    search = embedding_model()
    yield _hash(search) if search.path.is_file() else finding("model.no_search", name=search.name)
    if model:
        yield _backend(model)
    yield _memory(model)


def _hash(model: Model) -> Finding:
    try:
        found, status = digest(model.path), model.path.stat()
    except OSError as error:
        return finding("model.unreadable", error=f"{model.path} cannot be read: {error.strerror}.")
    entry = catalog.entries().get(model.name)
    if entry and not entry.quantize:
        case = "published" if found == entry.files[0].sha256 else "damaged"
        return finding(f"model.{case}", label=model.label, path=model.path)
    # A file that was replaced has another date. One that has decayed has not.
    record, written = models_folder() / f"{model.name}.checked", str(status.st_mtime_ns)
    with suppress(OSError, ValueError):
        then, earlier = record.read_text(encoding="ascii").split()
        if then == written:
            return finding("model.unchanged" if earlier == found else "model.damaged", **vars(model))
    with suppress(OSError):
        record.write_text(f"{written} {found}", encoding="ascii")
    return finding("model.first", label=model.label, digest=found[:12])


def _backend(model: Model) -> Finding:
    """Tried in a child first, since a build for another processor crashes whatever loads it."""
    try:
        with closing(host_for(model)) as host:
            host.serve(model, None)
            host.serve(Choose(Prompt((), (Message("user", "Ready?"),)), ("Yes", "No")), None)
    except ModelError as error:
        return finding("backend.failed", error=f"{model.label} did not run: {str(error).rstrip('.')}.")
    from edge_models import llama
    from edge_models.tuning import settings_for

    settings = settings_for(model.path)
    gpus = llama.gpu_names() if settings.gpu_layers and llama.gpu_available() else []
    where = f"the CPU (threads: {settings.decode_threads})" + "".join(f" or {name}" for name in gpus)
    return finding("backend.ok", version=_version_of("llama-cpp-python"), where=where)


def _memory(model: Model | None) -> Finding:
    total, entry = machine.total_memory(), catalog.entries().get(model.name) if model else None
    if total is None:
        return finding("memory.unknown")
    if entry and not entry.fits(total):
        return finding("memory.short", total=total / 2**30, label=entry.label, wanted=entry.memory_gb)
    return finding("memory.ok", total=total / 2**30)


def disk(home: Path) -> Iterator[Finding]:
    try:
        folder = next(path for path in (home, *home.absolute().parents) if path.exists())
        free = shutil.disk_usage(folder).free
        if free >= FULL_BYTES:
            tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        yield finding("disk.unwritable", folder=home, error=error.strerror)
        return
    case = "full" if free < FULL_BYTES else "low" if free < LOW_BYTES else "ok"
    yield finding(f"disk.{case}", free=free / 1e9, folder=home)
