import json

import edge_sync

from edge_copilot import Copilot


def test_a_word_taught_once_reaches_another_device(serve, demo_home, demo_field, tmp_path):
    stick, tablet, today = tmp_path / "stick", tmp_path / "tablet", demo_field.facts.today
    stick.mkdir()
    with Copilot(demo_home, model="none") as copilot:
        counted, cost = (
            copilot.ask(question, today=today).result.headline
            for question in ("how many pump jack jobs in 2025", "total cost of pump jack repairs")
        )
    _, app = serve(demo_home, "Noor")
    app.tap("Ask")
    app.ask("how many nodding donkey jobs in 2025")
    app.see("I don't know what “nodding donkey” means")
    app.tap("Teach")
    app.type("What they mean", "pump jack")
    app.tap("Remember")
    app.see(counted)
    app.ask("total cost of nodding donkey repairs")
    app.see(cost)
    app.tap("Settings", "Learning", "“nodding donkey” means…", "Share with the fleet", "Share")
    app.see("waiting")
    with app.page.expect_download() as download:
        app.tap("Export as JSON Lines")
    assert json.loads(download.value.path().read_text().splitlines()[-1])["lessons"]

    for home in (demo_home, tablet):
        edge_sync.sync(home, stick)
    with Copilot(tablet, model="none") as copilot:
        assert copilot.ask("total cost of nodding donkey repairs", user="U-111").status == "clarify"
    _, app = serve(tablet, "Ines")
    app.tap("Settings", "Learning", "“nodding donkey” means…", "Approve")
    app.see("approved by U-111")
    app.tap("Ask")
    app.ask("total cost of nodding donkey repairs")
    app.see(cost)
    app.see("Lesson used: “nodding donkey” means “pump jack”")

    for home in (tablet, demo_home):
        edge_sync.sync(home, stick)
    with Copilot(demo_home, model="none") as copilot:
        assert copilot.ask("how many nodding donkey jobs in 2025", user="U-213", today=today).result.headline == counted
