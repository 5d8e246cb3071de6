"""The app's model. It loads beside the app, so that a question which needs no model never waits for one."""

from contextlib import suppress
from threading import Event, Thread

from edge_models import ModelError
from edge_models.isolated import IsolatedRuntime
from edge_models.library import is_wanted

from edge_copilot.packs import Pack
from edge_ui.words import Words

say = Words("frame")


class ModelHost:
    """`choice` is a name, a file, "none", or None for the model in use."""

    def __init__(self, choice: str | None) -> None:
        self.choice, self.label, self.problem = choice, say("no_model"), ""
        self.runtime: IsolatedRuntime | None = None
        self._started, self._closing = False, Event()
        try:
            if is_wanted(choice):
                self.runtime, self.label = IsolatedRuntime(choice, self._changed), say("loading_model")
        except ModelError as error:
            self._changed("", str(error))

    def start(self, pack: Pack | None) -> None:
        if self.runtime and not self._started:
            self._started = True
            Thread(target=self._load, args=(pack,), daemon=True).start()

    def _changed(self, name: str, problem: str) -> None:
        self.label, self.problem = name or say("model_failed"), problem

    def _load(self, pack: Pack | None) -> None:
        from edge_copilot.agent.helper import Helper

        assert self.runtime
        # A failure has already been told to `_changed`.
        with suppress(ModelError):
            self.runtime.load()
            self.label = self.runtime.name
            Helper(lambda: self.runtime, self._closing).warm_up(pack)

    def close(self) -> None:
        self._closing.set()
        if self.runtime:
            self.runtime.close()
