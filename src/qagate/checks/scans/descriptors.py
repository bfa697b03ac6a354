"""How a SARIF result or notification comes by its level and its words: from itself, or from its descriptor.

A *descriptor* describes a rule, or a kind of notification. A *component* is the tool's driver or one of its
extensions, and holds descriptors. The section numbers are those of the SARIF 2.1.0 standard.
"""

import re
from typing import Any, NamedTuple

from qagate.adapters.reports.shapes import Json, child, children, text

_PLACEHOLDER = re.compile(r"\{\{|\}\}|\{(\d{1,9})\}")
_OVERRIDES = {"rules": "ruleConfigurationOverrides", "notifications": "notificationConfigurationOverrides"}


class Described(NamedTuple):
    """Both are empty for a rule that the tool does not describe."""

    descriptor: Json
    component: Json


class Descriptors:
    """Those of one run. `key` is `rules` or `notifications`."""

    def __init__(self, run: Json, key: str) -> None:
        tool = child(run, "tool")
        self._key, self._extensions = key, children(tool, "extensions")
        self._components = [child(tool, "driver"), *self._extensions]
        self._listed = {id(one): children(one, key) for one in self._components}
        self._named = {
            owner: {text(one, name): one for name in ("guid", "id") for one in reversed(listed)}
            for owner, listed in self._listed.items()
        }
        self._overrides = [self._levels_in(one) for one in children(run, "invocations")]

    def find(self, reference: Json) -> Described:
        """By index, then by guid, then by id, which may have one more part than its descriptor's (3.52)."""
        components = self._meant(child(reference, "toolComponent"))
        for component in components[:1]:
            if found := at(self._listed[id(component)], reference.get("index")):
                return Described(found, component)
        name = text(reference, "id")
        for wanted in filter(None, (text(reference, "guid"), name, name.rpartition("/")[0])):
            for component in components:
                if found := self._named[id(component)].get(wanted, {}):
                    return Described(found, component)
        return Described({}, {})

    def level(self, reference: Json, invocation: object) -> str:
        """For something that states none: its invocation's override, or else the default (3.27.10)."""
        if invocation is None and len(self._overrides) == 1:
            invocation = 0
        descriptor = self.find(reference).descriptor
        overridden = at(self._overrides, invocation).get(self._identity(reference))
        return overridden or text(child(descriptor, "defaultConfiguration"), "level") or "warning"

    def _levels_in(self, invocation: Json) -> dict[object, str]:
        return {
            self._identity(child(one, "descriptor")): text(child(one, "configuration"), "level")
            for one in children(invocation, _OVERRIDES[self._key])
        }

    def _identity(self, reference: Json) -> object:
        descriptor = self.find(reference).descriptor
        return id(descriptor) if descriptor else text(reference, "id")

    def _meant(self, reference: Json) -> list[Json]:
        """With no reference it is the driver, though tools leave that out for an extension's rules too."""
        if found := at(self._extensions, reference.get("index")):
            return [found]
        for key in ("guid", "name"):
            if wanted := text(reference, key):
                return [one for one in self._components if one.get(key) == wanted]
        return self._components


def at(items: list[dict[Any, Any]], index: object) -> dict[Any, Any]:
    """Empty if there is no such item. An index of -1 means none, and not the last."""
    return items[index] if type(index) is int and 0 <= index < len(items) else {}


def message_text(message: Json, described: Described) -> str:
    """Its own text or the one that its id names, with its arguments in place (3.11)."""
    descriptor, component = described
    name, arguments = text(message, "id"), message.get("arguments") or []
    template = (
        text(message, "text")
        or text(child(child(descriptor, "messageStrings"), name), "text")
        or text(child(child(component, "globalMessageStrings"), name), "text")
        or text(message, "markdown")
        or text(child(descriptor, "shortDescription"), "text")
    )

    def filled(found: re.Match[str]) -> str:
        if found[1] is None:
            return found[0][0]
        return str(arguments[int(found[1])]) if int(found[1]) < len(arguments) else found[0]

    # Tools that give no arguments seldom double their braces, and `${{ x }}` must stay as it is.
    return _PLACEHOLDER.sub(filled, template) if arguments else template
