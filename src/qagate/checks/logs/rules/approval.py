"""A denied or cancelled call never runs, and one that needs approval runs only once it has it."""

from collections.abc import Iterator

from qagate.checks.logs.events import Event
from qagate.checks.logs.matching import glob_test
from qagate.checks.logs.rule import Context, Rule, named
from qagate.checks.logs.tracker import Call, Handler, Turn


class ApprovalRule(Rule):
    code = "log-approval"
    fix = "wait for the decision before running a tool, and run it only if it was allowed"
    needs = ("denials", "tool_result")

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._guarded = self.check.needs_approval if "grants" in context.shows else ()
        self._is_guarded = glob_test(self._guarded, any_case=True)
        self._allowed: set[Call] = set()
        self._waiting: dict[Call, tuple[str, int]] = {}
        self._nameless: set[Call] = set()

    def demands(self) -> Iterator[tuple[str, tuple[str, ...]]]:
        if self.check.needs_approval:
            yield "needs_approval", ("grants",)

    def handlers(self) -> dict[str, Handler]:
        handlers: dict[str, Handler] = {
            "approval": self._decide,
            "effect": self._run,
            "tool_result": self._run,
        }
        return {**handlers, "tool_call": self._ask} if self._guarded else handlers

    def _ask(self, event: Event, _: Turn, call: Call) -> None:
        tool = event.fields.get("tool")
        if call in self._allowed:
            return
        if not tool and event.kind == "tool_call":
            self._nameless.add(call)
        elif tool:
            self._nameless.discard(call)
            if self._is_guarded(tool):
                self._waiting[call] = tool, event.at

    def _decide(self, event: Event, _: Turn, call: Call) -> None:
        if event.fields["decision"] == "allow":
            if self._guarded:
                self._allowed.add(call)
                self._waiting.pop(call, None)
                self._nameless.discard(call)
        elif call.succeeded and not call.denied and "in_hindsight" in event.fields:
            self.report(event, f"call `{event.call}` is listed as denied, yet it succeeded", call.succeeded)

    def _run(self, event: Event, turn: Turn, call: Call) -> None:
        if not (call.denied or call.withdrawn or self._guarded):
            return
        if event.kind != "effect" and event.fields["status"] != "ok":
            return
        if call.denied:
            self.report(event, f"{named(event)} shows that a call ran after it was denied", call.denied)
            return
        if call.withdrawn:
            message = f"{named(event)} shows that a call ran after its approval was cancelled"
            self.report(event, message, call.withdrawn)
            return
        if call not in self._waiting:
            # Some logs name the tool only in the result.
            self._ask(event, turn, call)
        if call in self._waiting:
            tool, asked = self._waiting[call]
            self.report(event, f"{named(event)} shows that `{tool}` ran with no earlier approval", asked)
        elif call in self._nameless and event.kind == "tool_result":
            message = f"`needs_approval` cannot be checked: {named(event)} and its call name no tool"
            self.report_unsupported(event, message, "write `tool` on each call")
