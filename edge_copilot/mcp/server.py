"""The tools, as the official SDK serves them."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Executor
from importlib.metadata import version
from threading import Event
from typing import Annotated, TypeVar

from edge_models import ModelError
from mcp.server.mcpserver import Image, MCPServer
from mcp.server.mcpserver.exceptions import ToolError
from mcp.types import ToolAnnotations
from pydantic import Field

from edge_copilot.errors import CopilotError
from edge_copilot.mcp.tools import WORDS, Json, Tools

T = TypeVar("T")
Rows = Annotated[int, Field(ge=0, le=10_000)]
Hits = Annotated[int, Field(ge=1, le=100)]
Name = Annotated[str, Field(max_length=200)]
USUAL_ROWS = 200


def build_server(tools: Tools, thread: Executor) -> MCPServer:
    """`thread` has one worker, since a Copilot serves one call at a time."""

    async def run(job: Callable[..., T], *arguments: object) -> T:
        try:
            return await asyncio.wrap_future(thread.submit(job, *arguments))
        except (CopilotError, ModelError) as error:
            # The SDK hides the message of any other exception from the client.
            raise ToolError(str(error)) from error

    async def ask(question: str, chat: Name = "", max_rows: Rows = USUAL_ROWS) -> Json:
        cancel = Event()
        try:
            return await run(tools.ask, question, chat, max_rows, cancel)
        finally:
            cancel.set()

    async def search_notes(query: str, within: tuple[Name, ...] = (), limit: Hits = 5) -> Json:
        return await run(tools.search_notes, query, list(within), limit)

    async def describe_data(topic: Name = "") -> Json:
        return await run(tools.describe_data, topic)

    async def run_plan(plan: str, max_rows: Rows = USUAL_ROWS) -> Json:
        return await run(tools.run_plan, plan, max_rows)

    async def draw_result(result_id: Name, visual: Name = "") -> list[str | Image]:
        caption, picture = await run(tools.draw_result, result_id, visual)
        return [caption, Image(data=picture, format="png")]

    async def verify_text(result_id: Name, text: str) -> Json:
        return await run(tools.verify_text, result_id, text)

    server: MCPServer = MCPServer(
        "edge-copilot", instructions=WORDS["instructions"], version=version("edge-copilot"), log_level="WARNING"
    )
    for tool in (ask, search_notes, describe_data, run_plan, draw_result, verify_text):
        server.add_tool(
            tool,
            description=WORDS["tools"][tool.__name__],
            annotations=ToolAnnotations(read_only_hint=not (tools.writable and tool is ask), open_world_hint=False),
            structured_output=tool is not draw_result,
        )
    return server
