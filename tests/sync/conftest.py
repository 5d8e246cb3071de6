import os
import secrets

import pytest
from edge_bench.syncing_s3 import BUCKET, seaweed
from edge_sync.remotes.folder import FolderRemote
from needs import need_seaweed
from sync.devices import Base, Bucket, Place

from edge_copilot import Copilot


@pytest.fixture(autouse=True)
def no_cloud_account(monkeypatch):
    """No test may reach a real bucket through the settings of whoever runs it."""
    for name in list(os.environ):
        if name.startswith(("AWS_", "EDGE_COPILOT_S3_")):
            monkeypatch.delenv(name)


@pytest.fixture(scope="session")
def s3_environment(tmp_path_factory):
    with seaweed(need_seaweed(), tmp_path_factory.mktemp("seaweed")) as environment:
        yield environment


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "stick").mkdir()
    return Place(tmp_path, str(tmp_path / "stick"), FolderRemote(tmp_path / "stick"))


@pytest.fixture
def base(tmp_path):
    base = Base(tmp_path)
    yield base
    base.stop()


@pytest.fixture
def s3(tmp_path, s3_environment, monkeypatch):
    from edge_sync.remotes.s3 import S3Remote

    for name, value in s3_environment.items():
        monkeypatch.setenv(name, value)
    address = f"s3://{BUCKET}/{secrets.token_hex(4)}"
    return Bucket(tmp_path, address, S3Remote(address))


@pytest.fixture(params=["folder", "base", "s3"])
def place(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def stocked(bridges):
    """Gives a device the bridges pack and its records."""

    def stock(device):
        with Copilot(device.home, model="none") as copilot:
            copilot.import_files([bridges.records], pack=bridges.pack)
        return device

    return stock


@pytest.fixture
def in_step(stocked):
    """Makes two devices that have synced with a remote, and hold the same."""

    def make(place):
        ana, ben = stocked(place.device("ana")), place.device("ben")
        ana.sync()
        ben.sync()
        return ana, ben

    return make
