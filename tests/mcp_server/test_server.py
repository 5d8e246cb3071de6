"""The SDK's own client, against the real command."""

import asyncio
import base64
import os
import sys
from contextlib import closing
from importlib.util import find_spec
from threading import Event

import pytest
from needs import need

from edge_copilot import Copilot
from edge_copilot.cli import main
from edge_copilot.errors import InputError
from edge_copilot.mcp.tools import Tools
from edge_copilot.pins import Pins


def rows_in(home):
    with Copilot(home, model="none") as copilot:
        tables = copilot.private.db.execute("SELECT name FROM sqlite_schema WHERE type = 'table'").fetchall()
        private = {name: copilot.private.db.execute(f"SELECT * FROM {name}").fetchall() for (name,) in tables}
        return private, copilot.store.db.execute("SELECT count(*) FROM entries").get


@pytest.fixture
def field(demo_home, demo_field):
    """A home with two private notes. Gives it with a person's id, a correction to ask for, and the day."""
    with Copilot(demo_home, model="none") as copilot:
        user = copilot.query(copilot.session.pack.people).result.rows[0][0]
        job = copilot.query("jobs where cost > 0 top 1").result.rows[0][0]
        copilot.ask("Remember that the gate code is zebra 4417", user=user)
        copilot.ask("Remember that the shed code is zebra 9902")
    return demo_home, user, f"Set the cost of {job} to 1234", demo_field.facts.today


def test_the_sdk_client_calls_every_tool(field):
    need(find_spec("mcp"), "the MCP SDK")
    from mcp import Client, StdioServerParameters

    home, _, correction, today = field
    before, called = rows_in(home), set()
    arguments = ["-m", "edge_copilot", "--home", str(home), "mcp", "--model", "none", "--today", str(today)]

    async def session():
        async with Client(
            StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
        ) as client:

            async def call(tool, fails=False, **values):
                called.add(tool)
                reply = await client.call_tool(tool, values)
                assert reply.is_error == fails, reply.content
                return reply.content[0].text if fails else reply.structured_content or reply.content

            assert (await call("ask", question="How many wells are there?"))["value"] == 24
            assert "jobs" in [topic["name"] for topic in (await call("describe_data"))["topics"]]
            fields = {f["name"]: f for f in (await call("describe_data", topic="jobs"))["fields"]}
            assert "corrective" in fields["maintenance_type"]["commonest_values"]
            listed = await call("run_plan", plan="wells", max_rows=5)
            assert (len(listed["rows"]), listed["row_count"], listed["rows_cut"]) == (5, 24, True)
            count = (await call("run_plan", plan="wells count"))["result_id"]
            assert (await call("verify_text", result_id=count, text="There are 24 wells."))["supported"]
            assert (await call("verify_text", result_id=count, text="There are 25 wells."))["reasons"]
            total = (await call("run_plan", plan="jobs sum cost by area"))["result_id"]
            caption, picture = await call("draw_result", result_id=total, visual="bar")
            assert caption.text.startswith("bar") and base64.b64decode(picture.data).startswith(b"\x89PNG")
            hits = (await call("search_notes", query="alarm temperature", within=["R100"]))["hits"]
            assert hits[0]["citation"].startswith("R100")

            assert "no topic 'nonsense'" in await call("run_plan", fails=True, plan="nonsense")
            assert "no result" in await call("draw_result", fails=True, result_id="R-0")
            assert "empty" in await call("ask", fails=True, question=" ")
            assert "limit" in await call("search_notes", fails=True, query="pump", limit=0)
            assert "zebra" not in str(await call("search_notes", query="zebra code"))
            assert "read-only" in await call("ask", fails=True, question="Remember that I owe Sam a coffee")
            assert "1234" not in str((await client.call_tool("ask", {"question": correction})).structured_content or "")
            tools = (await client.list_tools()).tools
            assert {tool.name for tool in tools} == called
            assert all(tool.annotations.read_only_hint for tool in tools)

    asyncio.run(session())
    assert rows_in(home) == before


def test_as_a_person_it_reads_their_memory_and_changes_nothing(field):
    home, user, correction, today = field
    before = rows_in(home)
    with Copilot(home, model="none") as copilot:
        tools = Tools(copilot, user=user, today=today)
        found = str(tools.search_notes("zebra code", [], 5))
        assert "4417" in found and "9902" not in found
        for message in (correction, "Remember that the dog bites", "Forget N1", "Always show me tables"):
            with pytest.raises(InputError, match="read-only"):
                tools.ask(message, "", 10, Event())
        tools.ask("How many jobs in 2026?", "one", 10, Event())
        assert "2026" in tools.ask("by area", "one", 10, Event())["plan"]
    assert rows_in(home) == before


def test_writes_are_allowed_only_in_a_name(field):
    home, user, correction, _ = field
    entries = rows_in(home)[1]
    with Copilot(home, model="none") as copilot:
        with pytest.raises(InputError, match="needs --user"):
            Tools(copilot, writable=True)
        assert Tools(copilot, user=user, writable=True).ask(correction, "", 10, Event())["status"] == "recorded"
    assert rows_in(home)[1] == entries + 1


def test_a_pin_keeps_an_agent_out(tmp_path, capsys, monkeypatch):
    need(find_spec("mcp"), "the MCP SDK")

    def refusal(*arguments):
        assert main(["--home", str(tmp_path), "mcp", "--model", "none", *arguments]) == 2
        return capsys.readouterr().err

    with closing(Copilot(tmp_path, model="none")) as copilot:
        pins = Pins(copilot.private)
        pins.set("ana", "2468")
        assert "has a PIN" in refusal("--user", "ana")
        monkeypatch.setenv("EDGE_COPILOT_PIN", "1111")
        assert "not the right PIN" in refusal("--user", "ana")
        pins.require("a long passcode")
        assert "requires PINs" in refusal()
