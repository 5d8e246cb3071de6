import pytest
from edge_models.llama import Engine, Work
from edge_models.llama.attention import suits_flash
from edge_models.tuning import Settings


@pytest.mark.parametrize(
    ("work", "narrow"),
    [(Work(0, 20, 100), True), (Work(0, 640, 2), True), (Work(0, 640, 200), False), (Work(300, 128, 0), False)],
)
def test_flash_attention_is_for_wide_heads_and_for_prompts_that_are_short_or_mostly_read(work, narrow):
    assert suits_flash(64, work) == narrow
    assert suits_flash(192, work)


def test_a_state_saved_for_one_way_of_attending_is_not_taken_for_the_other(tiny_model):
    engine = Engine(tiny_model, 256, False, Settings(1, 1))
    plain = engine.settings
    assert not engine.make_room(Work(40, 5, 5))
    assert engine.make_room(Work(0, 5, 5))
    assert engine.settings != plain
    engine.close()
