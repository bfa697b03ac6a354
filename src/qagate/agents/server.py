"""The MCP server on standard input and output."""

import asyncio
import inspect
import signal
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from functools import partial, wraps
from queue import Empty, SimpleQueue
from typing import Any

from qagate import __version__
from qagate.agents.journal import Journal
from qagate.agents.replies import NOTICE, fitted, reply
from qagate.agents.tools import ROLES, Tools
from qagate.model.errors import InputError
from qagate.model.options import Options
from qagate.project.opening import Folder
from qagate.world.workspace import Workspace

_INSTRUCTIONS = (
    "qagate is this project's release gate. Work is done when `verify` says PASS, and not before. "
    f"Only a person can approve a run, confirm a draft or record a manual result. {NOTICE}"
)
_POLL_SECONDS = 0.2
# A command that has ignored one signal for this long is killed by the next.
_GRACE_SECONDS = 1.5


class Server:
    def __init__(self, role: str, options: Options, cwd: Folder, say: Callable[[str], None]) -> None:
        # The SDK is an extra, and `qagate --help` imports this module.
        from mcp.types import ToolAnnotations

        self._journal = Journal(Workspace(cwd).root, "mcp", role=role)
        self.protocol = _journalled_protocol(self._journal)
        self._runs: SimpleQueue[tuple[Future[str], Callable[[], str]] | None] = SimpleQueue()
        self._current: Future[str] = Future()
        tools = Tools(options, cwd, self._journal, say)
        for name in ROLES[role]:
            tool = getattr(tools, name)
            self.protocol.add_tool(
                self._queued(tool) if name == "run_suite" else tool,
                description=" ".join((inspect.getdoc(tool) or "").split()),
                annotations=ToolAnnotations(read_only_hint=name in ROLES["reader"]),
                structured_output=False,
            )

    def serve(self) -> None:
        """Until the client leaves or a signal comes.

        Only the main thread can pass signals on to a suite, so the protocol is spoken in another.
        """
        speaker = threading.Thread(target=self._speak, daemon=True)
        with suppress(KeyboardInterrupt):
            speaker.start()
            while waiting := self._next_run():
                self._current, work = waiting
                _settle(self._current, work)
        if self._current.running():
            self._current.set_exception(InputError("the server is stopping", fix="start it again"))
            # Long enough to answer the call, and to log its end.
            speaker.join(_POLL_SECONDS * 2)

    def _speak(self) -> None:
        try:
            self.protocol.run("stdio")
        finally:
            self._runs.put(None)
            for _ in range(2):
                if self._current.running():
                    signal.raise_signal(signal.SIGTERM)
                    time.sleep(_GRACE_SECONDS)

    def _next_run(self) -> tuple[Future[str], Callable[[], str]] | None:
        while True:
            # Windows delivers no Ctrl-C to a wait with no timeout.
            with suppress(Empty):
                return self._runs.get(timeout=_POLL_SECONDS)

    def _queued(self, tool: Callable[..., str]) -> Callable[..., Any]:
        @wraps(tool)
        async def ask(**arguments: Any) -> str:
            future: Future[str] = Future()
            self._runs.put((future, partial(tool, **arguments)))
            return await asyncio.wrap_future(future)

        return ask


def _journalled_protocol(journal: Journal) -> Any:
    from mcp.server.mcpserver import MCPServer
    from mcp.server.mcpserver.exceptions import ToolError, UnexpectedToolError
    from mcp.types import CallToolResult, TextContent

    class Journalled(MCPServer[None]):
        async def call_tool(self, name: str, arguments: dict[str, Any], context: Any = None) -> Any:
            """Every call passes here, those for a tool that the role lacks included."""
            journal.note(client=_client_of(context))
            with journal.turn() as turn, journal.call(turn, name[:100], fitted(arguments)[0]) as (_, result):
                try:
                    answer = await super().call_tool(name, arguments, context)
                except ToolError as error:
                    # An error can quote evidence too, as in "did you mean …?".
                    cause = _cause(error.__cause__) if isinstance(error, UnexpectedToolError) else str(error)
                    result["content"] = text = reply({"error": True}, {"error": cause})
                    return CallToolResult(content=[TextContent(type="text", text=text)], is_error=True)
                result["status"] = "ok"
                return answer

    return Journalled("qagate", version=__version__, instructions=_INSTRUCTIONS, log_level="WARNING")


def _client_of(context: Any) -> str | None:
    """The name and version that the client gave itself, which nothing checks."""
    params = context and context.session.client_params
    return f"{params.client_info.name[:100]} {params.client_info.version[:100]}".strip() if params else None


def _cause(error: BaseException | None) -> str:
    return str(error) if isinstance(error, InputError | OSError) else f"qagate has a bug: {error!r}"


def _settle(future: Future[str], work: Callable[[], str]) -> None:
    """A run that has begun goes on if its call is cancelled, since clients give up on long calls."""
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(work())
        except Exception as error:  # noqa: BLE001 - the caller raises it.
            future.set_exception(error)
