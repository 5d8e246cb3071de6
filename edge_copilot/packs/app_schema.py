"""What a pack can declare for the app. `docs/app.md` describes each key."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Panel:
    """A plan with a title. The app narrows it to one person's assets, or to the subject of a board."""

    title: str
    plan: str


@dataclass(frozen=True)
class AppViews:
    attention: tuple[Panel, ...] = ()
    # The assets that are due a visit, in order, and the form to fill in at each.
    round: str = ""
    round_form: str = ""
    asset_board: tuple[Panel, ...] = ()
    group_board: tuple[Panel, ...] = ()
