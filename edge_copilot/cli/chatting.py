"""chat and memory."""

import argparse
import secrets
import sys
from contextlib import suppress
from dataclasses import asdict
from datetime import date
from pathlib import Path

from edge_models.requests import ModelError

from edge_copilot import Copilot
from edge_copilot.cli import shared
from edge_copilot.cli.opening import copilot_with_model
from edge_copilot.cli.shared import Commands, print_json, say
from edge_copilot.errors import CopilotError, InputError
from edge_copilot.memory import Memory
from edge_copilot.memory.own import MAX_NOTE_CHARACTERS
from edge_copilot.textfiles import read_unicode

MOST_OFFERED, MOST_IN_HISTORY = 3, 200


def register(commands: Commands) -> None:
    parser = commands.add_parser("chat", help="ask one question after another, with follow-ups")
    parser.add_argument("--chat", default="", metavar="NAME", help="the conversation to continue or begin")
    shared.add_model(parser)
    shared.add_user(parser)
    shared.add_today(parser)
    parser.set_defaults(run=_chat)

    parser = commands.add_parser("memory", help="list, add to or delete what is remembered for one person")
    parser.add_argument("action", nargs="?", default="list", choices=("list", "add", "forget", "usage"))
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help="files to add; or notes, chats and preferences to forget"
    )
    parser.add_argument("--all", action="store_true", help="forget everything")
    shared.add_user(parser)
    shared.add_json(parser)
    parser.set_defaults(run=_memory)


def _chat(args: argparse.Namespace) -> int:
    today = shared.today_of(args)
    with copilot_with_model(args) as copilot:
        memory = copilot.memory(args.user)
        name = args.chat or _resumed(memory) or f"chat-{secrets.token_hex(4)}"
        _recall_history(memory)
        copilot.warm_up()
        say(f"Chat {name}. Ask in your own words; “quit” ends it.")
        while (line := _line("> ")) is not None and line.lower() not in ("quit", "exit"):
            try:
                if line:
                    shared.print_answer(copilot.ask(line, user=args.user, chat=name, today=today))
            except (CopilotError, ModelError) as error:
                print(f"edge-copilot: {error}", file=sys.stderr)
    return 0


def _line(prompt: str) -> str | None:
    try:
        return input(prompt).strip()
    except EOFError:
        return None


def _resumed(memory: Memory) -> str:
    threads = memory.threads(at_hand=True)[:MOST_OFFERED] if sys.stdin.isatty() else []
    for number, thread in enumerate(threads, 1):
        say(f"({number}) {thread.last_message[:100]}")
    picked = _line("Resume one by its number, or press Enter for a new chat: ") if threads else ""
    return next((thread.name for number, thread in enumerate(threads, 1) if picked == str(number)), "")


def _recall_history(memory: Memory) -> None:
    """The arrow keys bring back this person's own messages. Windows' console keeps a history by itself."""
    with suppress(ImportError):
        import readline

        for turn in reversed(memory.turns(most=MOST_IN_HISTORY)):
            readline.add_history(turn.message.replace("\0", ""))


def _memory(args: argparse.Namespace) -> int:
    if args.action in ("add", "forget") and not (args.names or (args.all and args.action == "forget")):
        raise InputError(f"Name what to {args.action}.")
    with Copilot(args.home) as copilot:
        memory = copilot.memory(args.user)
        if args.action == "add":
            texts = {Path(name).name: _text_of(Path(name)) for name in args.names}
            lines = [
                f"Added {title} as {memory.add_note(text, date.today(), title).id}." for title, text in texts.items()
            ]
        elif args.action == "forget":
            lines = _forget(memory, args.names, everything=args.all)
        elif args.action == "usage":
            lines = [
                ", ".join(f"{name} {round(value, 1) if name == 'seconds' else value}" for name, value in day.items())
                for day in memory.usage()
            ]
        else:
            lines = [f"Note {note.id} ({note.day}): {note.title or note.text}" for note in memory.notes()]
            lines += [f"Preference {name}: {value}" for name, value in memory.preferences().items()]
            lines += [
                f"Chat {thread.name} ({thread.turns} turns): {thread.last_message}" for thread in memory.threads()
            ]
        if args.json:
            notes, chats = ([asdict(each) for each in kept] for kept in (memory.notes(), memory.threads()))
            print_json({"notes": notes, "preferences": memory.preferences(), "chats": chats, "usage": memory.usage()})
        else:
            say("\n".join(lines) or "Nothing is remembered.")
    return 0


def _forget(memory: Memory, names: list[str], *, everything: bool) -> list[str]:
    if everything:
        memory.forget_everything()
        return ["Forgot everything."]
    if missing := [name for name in names if not memory.forget(name)]:
        raise InputError(f"You have no note, chat or preference called {missing[0]!r}.")
    return [f"Forgot {name}." for name in names]


def _text_of(path: Path) -> str:
    text = read_unicode(path, 4 * MAX_NOTE_CHARACTERS + 4)
    if "\0" in text or text.startswith("%PDF"):
        raise InputError(f"{path} is not text. Save it as plain text or Markdown.")
    return "\n".join(text.splitlines())
