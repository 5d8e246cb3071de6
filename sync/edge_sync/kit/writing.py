"""Writing a kit, at base."""

import shutil
import tempfile
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass
from datetime import UTC, datetime
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

import edge_models
from edge_models import Model, catalog, models_folder
from edge_models.download import digest
from edge_models.library import embedding_model

from edge_copilot import fiction
from edge_copilot.errors import InputError
from edge_copilot.pins import Pins
from edge_copilot.store.log import PACK
from edge_copilot.store.private import PrivateStore
from edge_copilot.store.shared import Store
from edge_copilot.times import stamp
from edge_sync.backup import copy_database, copy_file, start_folder
from edge_sync.exchange import Exchange
from edge_sync.files import trouble
from edge_sync.holdings import Holdings
from edge_sync.kit import install, packages
from edge_sync.manifest import write_manifest
from edge_sync.remotes import remote_at
from edge_sync.remotes.folder import FolderRemote


@dataclass(frozen=True)
class Contents:
    model: str | None = None
    stand_in: bool = False
    data: bool = False
    base: str = ""
    # IT's passcode. With one, devices require PINs.
    passcode: str | None = None
    window: bool = True
    client: Path | None = None
    wheels: Sequence[Path] = ()
    extras: Sequence[str] = ()


def write_kit(home: Path, kit: Path, contents: Contents) -> Model:
    """Returns the model that it holds. A kit that fails is removed."""
    model = _chosen_model(contents)
    if contents.base and not contents.base.startswith(("https://", "s3://")):
        raise InputError(f"{contents.base!r} is not a base's address. Write it as https://HOST:PORT or s3://BUCKET.")
    base = remote_at(contents.base, home).address if contents.base.startswith("https") else contents.base
    passcode = None if contents.passcode is None else _hashed(contents.passcode)
    try:
        start_folder(kit, home)
        try:
            _add_data(home, kit / "data", contents.data)
            client = packages.collect_client(kit / "client", contents.client) if contents.window else None
            packages.collect_wheels(kit / "wheels", ["app", "fast", "llama", *contents.extras], contents.wheels)
            _add_models(model, kit / "models")
            copy_file(Path(install.__file__), kit / "install.py")
            write_manifest(
                kit / install.MANIFEST,
                version=version("edge-copilot"),
                made=stamp(datetime.now(UTC)),
                machine=install.this_machine(),
                model=model.name,
                client=client and client.relative_to(kit).as_posix(),
                base=base,
                passcode=passcode,
            )
        except BaseException:
            # It was empty, and may be the stick itself, which cannot be removed.
            for name in ("data", "client", "wheels", "models"):
                shutil.rmtree(kit / name, ignore_errors=True)
            (kit / "install.py").unlink(missing_ok=True)
            raise
    except OSError as error:
        raise InputError(f"{trouble(error.filename or kit, error)} No kit was written.") from error
    return model


def _chosen_model(contents: Contents) -> Model:
    model = edge_models.resolve(contents.model)
    entry = catalog.entries().get(model.name)
    if entry is None:
        raise InputError(f"{model.label} is not in the catalog, so its licence is unknown. See `models list`.")
    if entry.stands_in_for and not contents.stand_in:
        raise InputError(
            f"The model would be {model.label}. Name a {entry.stands_in_for} model with --model, "
            "or give --stand-in to ship this one."
        )
    if not entry.quantize and digest(model.path) != entry.files[0].sha256:
        raise InputError(f"{model.path} does not match its published sha256. Delete it, and pull it again.")
    return model


def _add_models(model: Model, folder: Path) -> None:
    shipped = {f"{model.name}.gguf": (model, catalog.entries()[model.name])}
    if (search := embedding_model()).path.is_file():
        shipped[search.path.relative_to(models_folder()).as_posix()] = search, catalog.embedding_entry()
    for name, (each, entry) in shipped.items():
        copy_file(each.path, folder / name)
        changed = f", converted to GGUF at {entry.quantize}" if entry.quantize else ""
        notice = f"{entry.title}: {entry.repository} at revision {entry.revision}{changed}.\n"
        licence = files(__package__).joinpath(f"{entry.licence}.txt").read_text(encoding="utf-8")
        (folder / name).with_suffix(".LICENSE.txt").write_text(notice + licence, encoding="utf-8")
    if (tuned := models_folder() / "tuning.json").is_file():
        copy_file(tuned, folder / tuned.name)


def _hashed(passcode: str) -> list[str]:
    """Its salt and digest, as a device keeps them."""
    with tempfile.TemporaryDirectory() as scratch, closing(PrivateStore(Path(scratch))) as private:
        Pins(private).require(passcode)
        return [part.hex() for part in private.db.execute("SELECT salt, digest FROM pins").get]


def _add_data(home: Path, folder: Path, everything: bool) -> None:
    """A remote that holds the home's pack or all of its records, made from a copy so that the home is untouched."""
    with tempfile.TemporaryDirectory() as scratch:
        whole, part = Path(scratch, "whole"), Path(scratch, "part")
        if (home / "shared.db").is_file():
            copy_database(home / "shared.db", whole / "shared.db")
        with closing(Store(whole)) as records, closing(Store(part)) as pack:
            if not records.has_pack:
                if everything:
                    raise InputError(f"{home} holds no records, so there is nothing for --data to ship.")
                return
            source = records if everything else pack
            if not everything:
                (holdings := Holdings(pack)).create()
                holdings.adopt(records.log.histories(PACK, [PACK])[PACK])
            if fiction.is_fictional(home):
                fiction.mark_fictional(source.home)
                install.say(f"{home} is a demo, so a device that starts from this kit will refuse a real base.")
            folder.mkdir()
            remote = FolderRemote(folder)
            remote.open(may_create=True)
            Exchange(source, remote).run(with_photos=False)
