"""The soak's steps run, and its checks notice what they are for. The hour itself is `python -m edge_bench.soak`."""

import edge_sync
import pytest
from edge_bench.soak.checks import Growth, Sample, faults_in
from edge_bench.soak.work import FIELD, OFFICE, Receipt, Site, Worker

from edge_copilot import Copilot
from edge_copilot.demo import generate


def test_the_checks_pass_sound_homes_and_name_each_fault(tmp_path, monkeypatch):
    site = Site(tmp_path)
    generate(site.export, wells=2, years=0.5)
    monkeypatch.setattr("edge_bench.soak.work.WELLS", ["WELL-0001"])
    site.remote.mkdir()
    with Copilot(site.home(OFFICE), model="none") as copilot:
        copilot.import_files([site.export])
        worker = Worker(site, copilot, "test")
        for step in (worker.record, worker.amend, worker.import_files, worker.sync):
            step()
    edge_sync.sync(site.home(FIELD), site.remote)
    assert len(worker.receipts) >= 2 and list(faults_in(site, worker.receipts)) == []

    with Copilot(site.home(FIELD), model="none") as copilot:
        copilot.store.db.execute("UPDATE rows_inspections SET notes = 'drifted' WHERE rowid = 1")
    assert list(faults_in(site, [Receipt(worker.receipts[0].id, "never written")])) == [
        f"office has lost 1 records, such as {worker.receipts[0].id}.",
        f"field has lost 1 records, such as {worker.receipts[0].id}.",
        "field's tables differ from a rebuild: rows_inspections.",
        "The two homes' tables differ: rows_inspections.",
    ]


@pytest.mark.parametrize(
    ("sample", "steady"),
    [
        (lambda n: Sample(n, 60 + 0.2 * n, 1, 20), True),
        (lambda n: Sample(n, 60, 1, 20 + n // 5), True),
        (lambda n: Sample(n, 60 + 2 * min(n, 30), 1, 20), False),
        (lambda n: Sample(n, 60 + 0.2 * n, 1 + 0.2 * n, 20), False),
    ],
)
def test_a_leak_is_told_from_a_warm_up_and_from_sqlites_cache(sample, steady):
    assert Growth.of([sample(n) for n in range(100)]).is_steady == steady
