import hashlib
import random

import pytest
from edge_models import ModelError
from edge_models.download import Refused, Unreachable, download

BODY = random.Random(0).randbytes(50_000)


@pytest.fixture
def target(tmp_path):
    return tmp_path / "out" / "model.gguf"


@pytest.fixture
def fetch(hub, target):
    hub.files["model"] = BODY
    return lambda: download(f"{hub.url}/model", target, len(BODY), hashlib.sha256(BODY).hexdigest())


def test_a_whole_file_is_fetched_once(hub, fetch, target):
    fetch()
    fetch()
    assert target.read_bytes() == BODY
    assert list(target.parent.iterdir()) == [target]
    assert len(hub.requests) == 1


def test_a_connection_that_keeps_dropping_is_resumed(hub, fetch, target):
    hub.cuts = [10_000, 0, 0, 5_000, 0, 0, 5_000]
    fetch()
    assert target.read_bytes() == BODY
    assert hub.requests[-1][1] == "bytes=20000-"


@pytest.mark.parametrize("honours_ranges", [True, False])
def test_a_failed_download_never_looks_whole_and_a_later_one_finishes_it(hub, fetch, target, honours_ranges):
    hub.cuts = [10_000, 0, 0, 0]
    with pytest.raises(Unreachable, match="10,000 of 50,000"):
        fetch()
    assert [path.name for path in target.parent.iterdir()] == ["model.gguf.part"]
    hub.honours_ranges = honours_ranges
    fetch()
    assert target.read_bytes() == BODY
    assert len(hub.requests) == 5
    assert hub.requests[-1][1] == "bytes=10000-"


def test_a_wrong_hash_leaves_nothing(hub, fetch, target):
    hub.files["model"] = BODY[::-1]
    with pytest.raises(ModelError, match="sha256"):
        fetch()
    assert list(target.parent.iterdir()) == []


@pytest.mark.parametrize("size", [100, len(BODY), len(BODY) + 100])
def test_a_damaged_part_is_fetched_afresh(fetch, target, size):
    target.parent.mkdir()
    target.with_name("model.gguf.part").write_bytes(b"x" * size)
    fetch()
    assert target.read_bytes() == BODY


@pytest.mark.parametrize(("status", "kind", "attempts"), [(403, Refused, 1), (404, Refused, 1), (503, Unreachable, 3)])
def test_a_refusal_is_final_but_an_outage_is_retried(hub, fetch, target, status, kind, attempts):
    hub.files["model"] = status
    with pytest.raises(kind, match=f"HTTP {status}"):
        fetch()
    assert len(hub.requests) == attempts
    assert not target.exists()
