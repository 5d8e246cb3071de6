"""The Device screen, in Chromium."""

from contextlib import closing

from bench.made_up import result, speeds
from edge_bench.device import results
from needs import need_model

from edge_copilot.store.shared import Store


def test_the_fleet_is_shown_and_a_test_can_be_started_and_stopped(serve, demo_home):
    model = need_model("smollm2-135m")
    with closing(Store(demo_home)) as store:
        results.keep(store, result(device="Rugged A"))
        results.keep(store, result(day=2, device="Rugged A", speeds=speeds(decode=7)))
    _, app = serve(demo_home, "Tomas", model.name)
    app.tap("Settings", "Device")
    app.see("Worse than its last run")
    with app.page.expect_download() as got:
        app.tap("Save CSV")
    assert got.value.path().read_text(encoding="utf-8-sig").count("\nRugged A,") == 2
    app.tap("Rugged A: marginal…")
    app.see("Decode speed went from 20.0")
    app.tap("Close", "Quick test")
    app.tap("Stop")
    app.button("Stop").wait_for(state="detached")
    app.see("Quick test")
