"""Whom a base serves, and what it refuses."""

import errno
import json
import os
import shutil
import socket
import ssl
import stat
import sys
from contextlib import closing
from datetime import UTC, datetime, timedelta
from http.client import HTTPSConnection

import edge_sync
import pytest
from edge_sync import SyncError, Unreachable, objects
from edge_sync.base import service
from edge_sync.base.running import serving
from edge_sync.base.station import Station
from edge_sync.pairing import Code, Keyring
from edge_sync.remotes.https import BaseRemote
from sync.devices import Base, Device, files_in

from edge_copilot import CopilotError


def request(base, method, path, body=b"", token=None, **headers):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.check_hostname = False
    context.load_verify_locations(base.station.identity.path)
    with closing(HTTPSConnection("127.0.0.1", base.port, context=context, timeout=30)) as connection:
        connection.request(method, path, body, headers | ({"Authorization": f"Bearer {token}"} if token else {}))
        response = connection.getresponse()
        return response.status, response.read()


def packed(**question):
    return objects.pack(json.dumps(question).encode())


def token_of(base, device):
    return Keyring(device.home).token(base.station.identity.pin)


@pytest.fixture
def ana(base, stocked):
    device = stocked(base.device("ana"))
    device.sync()
    return device


@pytest.fixture
def other_base(tmp_path):
    base = Base(tmp_path / "elsewhere")
    yield base
    base.stop()


def test_nothing_is_served_without_pairing(base, ana, tmp_path):
    with pytest.raises(SyncError, match="not paired"):
        edge_sync.sync(tmp_path / "stranger", base.address)
    device, _, proof = token_of(base, ana).partition(".")
    for token in (None, device, f"{device}.{proof[::-1]}", f"{device[::-1]}0.{proof}", "é"):
        for name in ("hello", "names", "read", "exists", "append", "finish", "objects/x", ""):
            assert request(base, "POST", f"/v1/{name}", token=token)[0] == 401
    assert request(base, "GET", "/")[0] == 401


def test_a_code_pairs_one_device_and_survives_a_lost_reply_and_careless_typing(base, tmp_path):
    code = str(base.code())
    edge_sync.pair(tmp_path / "ana", base.address, code)
    edge_sync.pair(tmp_path / "ana", base.address, code.lower().replace("-", " ").replace("o", "0"))
    with pytest.raises(SyncError, match="wrong, used or out of date"):
        edge_sync.pair(tmp_path / "ben", f"{base.address}#{code}")
    assert len(base.station.registry.devices()) == 1


def test_old_and_cancelled_codes_are_refused(base, tmp_path):
    old = base.code(valid=timedelta(seconds=-1))
    with pytest.raises(SyncError, match="out of date"):
        edge_sync.pair(tmp_path / "ana", base.address, str(old))
    cancelled = base.code()
    base.station.registry.cancel_codes()
    with pytest.raises(SyncError, match="wrong, used"):
        edge_sync.pair(tmp_path / "ana", base.address, str(cancelled))


def test_wrong_codes_are_rate_limited_and_paired_devices_carry_on(base, ana, tmp_path, monkeypatch):
    good = base.code()
    for attempt in range(service.MAX_WRONG_CODES):
        with pytest.raises(SyncError, match="wrong, used"):
            edge_sync.pair(tmp_path / "ben", base.address, str(Code(f"{attempt:018}", good.pin)))
    with pytest.raises(Unreachable, match="Too many wrong codes"):
        edge_sync.pair(tmp_path / "ben", base.address, str(good))
    assert ana.sync().warnings == []
    monkeypatch.setattr(service, "WRONG_CODE_SECONDS", -1)
    assert edge_sync.pair(tmp_path / "ben", base.address, str(good)) == base.address


def test_a_revoked_device_is_refused_even_on_an_open_connection_and_keeps_its_records(base, ana):
    ana.save("A")
    with closing(BaseRemote(base.address, ana.home)) as connected:
        connected.open(may_create=False)
        base.station.registry.revoke("ana")
        with pytest.raises(SyncError, match="revoked"):
            connected.names("journal")
    with pytest.raises(SyncError, match="revoked"):
        ana.sync()
    assert ana.status.records_to_send == 1
    base.admit(ana.home)
    assert ana.sync().records_sent == 1


def test_a_wrong_certificate_is_refused_before_anything_is_sent(base, ana, other_base, tmp_path, monkeypatch):
    heard = []
    monkeypatch.setattr(service.Service, "admit", lambda *request: heard.append(request))
    with pytest.raises(SyncError, match="certificate"):
        edge_sync.pair(tmp_path / "ben", other_base.address, str(base.code()))
    base.stop()
    other_base.stop()
    other_base.start(other_base.station.home, base.port)
    with pytest.raises(SyncError, match="certificate"):
        ana.sync()
    assert heard == []


@pytest.mark.parametrize(
    "key",
    ["../identity.pem", "segments/../../identity.pem", "..\\devices.db", "%2e%2e/identity.pem", "{home}/shared.db"],
)
def test_a_path_outside_the_store_is_refused(base, ana, key):
    key, token = key.format(home=base.station.home.as_posix()), token_of(base, ana)
    before = base.station.identity.path.read_bytes(), files_in(base.raw.root)
    for method, name, body in [
        ("POST", "read", packed(keys=[key])),
        ("POST", "exists", packed(key=key)),
        ("POST", "names", packed(folder=key.rpartition("/")[0] or "..", after="")),
        ("PUT", f"objects/{key}", b"x"),
    ]:
        status, reply = request(base, method, f"/v1/{name}", body, token)
        assert (status, reply[:20]) == (400, b"That is not the name")
    assert (base.station.identity.path.read_bytes(), files_in(base.raw.root)) == before


def test_no_device_can_overwrite_or_delete_what_another_sent(base, ana):
    token, before = token_of(base, base.device("ben")), base.objects()
    for key in [*before, objects.MARKER]:
        assert request(base, "PUT", f"/v1/objects/{key}", objects.pack(b"{}"), token)[0] == 400
        assert request(base, "DELETE", f"/v1/objects/{key}", token=token)[0] == 404
    assert base.objects() == before


def test_malformed_and_oversized_requests_are_refused_and_the_base_carries_on(base, ana, capfd):
    token = token_of(base, ana)
    for body in (
        b"",
        b"junk",
        packed(keys=3),
        packed(keys=[3]),
        objects.pack(b"[" * 5000),
        objects.pack(b" " * 2_000_000),
    ):
        for name in ("read", "append", "finish"):
            assert request(base, "POST", f"/v1/{name}", body, token)[0] == 400
    assert request(base, "POST", "/v1/pair", **{"Content-Length": "5000"})[0] == 413
    assert request(base, "POST", "/v1/append", token=token, **{"Content-Length": "99000000"})[0] == 413
    assert request(base, "POST", "/v1/append", token=token, **{"Content-Length": "-1"})[0] == 411
    with (
        socket.create_connection(("127.0.0.1", base.port)),
        socket.create_connection(("127.0.0.1", base.port)) as plain,
    ):
        plain.sendall(b"GET / HTTP/1.0\r\n\r\n")
        assert ana.sync().warnings == []
    assert capfd.readouterr().err == ""


def test_a_restored_base_needs_no_new_pairing_and_gets_back_what_it_lost(base, ana, tmp_path):
    base.station.absorb()
    base.station.back_up(tmp_path / "backup")
    later = base.device("paired-later")
    later.sync()
    ana.save("A")
    ana.sync()
    base.stop()
    with pytest.raises(Unreachable, match="cannot be reached"):
        ana.sync()
    shutil.rmtree(base.station.home)

    # On another machine, at another address.
    base.start(tmp_path / "backup")
    for device in (ana, later):
        Device(device.home, base.address).sync()
    base.station.export(tmp_path / "out")
    assert later.cracks == {"A": 0.1}
    assert files_in(tmp_path / "out") == ana.exported()
    assert all(device.last_sync for device in base.station.registry.devices())


def test_a_base_repairs_its_store_from_its_own_home(base, ana):
    base.station.absorb()
    for key in base.raw.names("segments"):
        base.raw.write(key, b"rot")
    ben = base.device("ben")
    assert ben.sync().damaged
    base.station.absorb()
    assert not ben.sync().damaged
    assert ben.exported() == ana.exported()


def test_a_base_lists_each_device_with_its_last_sync_and_versions(base, ana):
    base.device("ben")
    first, second = base.station.registry.devices()
    assert (first.name, first.pack.split()[0], second.name, second.last_sync) == ("ana", "bridges", "ben", None)
    assert first.last_sync and first.app and first.model


def test_a_clock_that_differs_from_the_bases_is_reported(ana, monkeypatch):
    class Slow(datetime):
        @classmethod
        def now(cls, zone):
            return datetime.now(UTC) - timedelta(hours=3, minutes=1)

    monkeypatch.setattr(service, "datetime", Slow)
    assert ana.sync().warnings == ["This device's clock is 3 hours ahead of the base's. Check the date and time."]


def test_a_full_disk_at_the_base_is_named_and_the_records_keep_waiting(ana, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    ana.save("A")
    with monkeypatch.context() as patch, pytest.raises(SyncError, match="base's disk is full"):
        patch.setattr(os, "fsync", full)
        ana.sync()
    assert ana.status.records_to_send == ana.sync().records_sent == 1


def test_a_connection_that_the_base_dropped_is_made_again(base, ana):
    with closing(BaseRemote(base.address, ana.home)) as remote:
        remote.open(may_create=False)
        base.roll_back(base.objects())
        assert remote.notes_from(0) == [1]


def test_a_base_listens_on_loopback_and_only_once_in_a_home(base):
    assert base.address.startswith("https://127.0.0.1:")
    with pytest.raises(CopilotError, match="Another base is running"), serving(base.station):
        pass


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no file modes")
def test_keys_are_readable_by_their_owner_alone(base, ana):
    for path in (base.station.identity.path, ana.home / "pairings.json"):
        assert stat.S_IMODE(path.stat().st_mode) == 0o600


def test_a_base_that_lost_its_identity_does_not_quietly_make_another(base):
    base.station.identity.path.unlink()
    with pytest.raises(SyncError, match="Restore it"):
        Station(base.station.home, create=True)
