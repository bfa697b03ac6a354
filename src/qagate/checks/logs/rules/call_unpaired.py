"""Each call has a result that agrees with it, each result a call, and each response a request."""

from sys import intern

from qagate.checks.logs.events import Event, digest
from qagate.checks.logs.rule import Context, Rule, named
from qagate.checks.logs.tracker import Call, Handler, Turn


class CallUnpaired(Rule):
    code = "log-call-unpaired"
    fix = "log each call, and a result for it even when it fails, is refused or times out"
    needs = ("open_calls",)

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._alone: dict[Call, Event] = {}
        self._compares = context.log.rules >= 2

    def handlers(self) -> dict[str, Handler]:
        return {"tool_call": self._call, "tool_result": self._result}

    def _call(self, event: Event, _: Turn, call: Call) -> None:
        if call.answered and call.turn is None:
            # Two threads may log a call and its result in either order.
            self._compare_with_call(self._alone.pop(call), event)
        else:
            self._alone[call] = event

    def _result(self, event: Event, _: Turn, call: Call) -> None:
        fields = event.fields
        tool = fields.get("tool")
        if call.turn is None:
            self._alone[call] = event
        elif (made := self._alone.pop(call, None)) and (
            made.turn != event.turn or (tool and tool != made.fields.get("tool"))
        ):
            self._compare_with_call(event, made)
        content = fields.get("content")
        said = hash(content) if type(content) is str else None if content is None else digest(content)
        if call.answered_at:
            self._compare_with_last(event, call, said)
        call.answered_at, call.said = event.at, said
        # Not the line's own copy of the word, which would be kept for every call.
        call.status = intern(fields["status"])

    def _compare_with_call(self, result: Event, made: Event) -> None:
        # With no id, which call a result answers is only a guess.
        if not (self._compares and result.call):
            return
        tool, called = result.fields.get("tool"), made.fields.get("tool")
        turns_are_named = not (result.turn_is_inferred or made.turn_is_inferred)
        if tool and called and tool.casefold() != called.casefold():
            self._disagree(result, f"is from `{tool}`, but the call was to `{called}`", made.at)
        elif turns_are_named and result.turn != made.turn:
            self._disagree(result, f"is in turn `{result.turn}`, but the call was in `{made.turn}`", made.at)

    def _compare_with_last(self, event: Event, call: Call, said: int | None) -> None:
        status = event.fields["status"]
        is_retry = call.repeated and call.status == "error"
        # A success after a refusal is already `log-approval`.
        if not self._compares or is_retry or (call.denied and status == "ok"):
            return
        if status != call.status:
            self._disagree(event, f"is `{status}`, but an earlier one was `{call.status}`", call.answered_at)
        elif said != call.said and None not in (said, call.said):
            self._disagree(event, "differs in content from an earlier one", call.answered_at)

    def _disagree(self, result: Event, how: str, other: int) -> None:
        fix = "give each call an id of its own, and log its result once, with the call's tool and turn"
        self.add(self.fault(result, f"{named(result)} {how}", other)._replace(fix=fix))

    def finish(self) -> None:
        for call, event in self._alone.items():
            if call.turn is None:
                # Another log of the check may hold the run that deferred it.
                fault = self.fault(event, f"{named(event)} answers no call in the log")
                self.add(fault._replace(unless=(self.code, event.stream, event.call)))
            elif call.deferred:
                self.context.totals[self.code, event.stream, event.call] = 1
            elif not call.turn.cancelled:
                self.report(event, f"{named(event)} has no result")
        if self._compares and self.context.usage.asking and "every_request" in self.context.shows:
            self._report_unasked()

    def _report_unasked(self) -> None:
        fix = "log each request, with the id and the stream that its response has"
        for event in self.context.usage.unasked.values():
            if event:
                self.add(self.fault(event, f"{named(event)} answers no request in the log")._replace(fix=fix))
            else:
                self.left_out += 1
