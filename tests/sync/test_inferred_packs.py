"""A pack that was inferred on one device, and grows on another."""

from edge_copilot import Copilot

FIRST = "Kiln ID,Date,Result\nK1,2026-01-15,Pass\nK2,2026-01-16,Fail\nK1,2026-02-15,Fail\n"
LATER = "Kiln ID,Date,Result,Draught (kPa)\nK2,2026-03-15,Pass,4\nK1,2026-03-16,Pass,6\n"


def load(device, text):
    file = device.home.parent / f"{device.home.name}-files" / "kiln inspections.csv"
    file.parent.mkdir(exist_ok=True)
    file.write_text(text, encoding="utf-8")
    with Copilot(device.home, model="none") as copilot:
        return copilot.import_files([file])


def value(device, question):
    with Copilot(device.home, model="none") as copilot:
        return copilot.ask(question).result.value


def test_an_inferred_pack_and_its_new_columns_reach_the_other_device(folder):
    ana, ben = folder.device("ana"), folder.device("ben")
    load(ana, FIRST)
    ana.sync()
    ben.sync()
    assert value(ben, "how many inspections failed") == 2
    assert load(ben, FIRST).added == 0

    load(ben, LATER)
    ben.sync()
    ana.sync()
    assert (value(ana, "how many inspections"), value(ana, "average draught")) == (5, 5)
