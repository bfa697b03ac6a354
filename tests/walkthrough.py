"""Follows a page of the manual as a reader would."""

import re

STEP = re.compile(r"(?:Save this as `(\S+)`:\n\n)?```(\w+)\n(.*?)```", re.DOTALL)
FAILS = re.compile(r"^BLOCK|refuses the push|\d failed", re.MULTILINE)


def follow(page, box):
    """Saves each file and runs each command. The lines shown after one must be printed, in that order."""
    for name, language, body in STEP.findall(page.read_text(encoding="utf-8")):
        if name:
            box.put({name: body})
        for session in re.split(r"(?m)^\$ ", body)[1:] if language == "console" else ():
            command, _, shown = session.partition("\n")
            done = box.sh("sh", "-c", f"exec 2>&1; {command}", env={"PYTHONUTF8": "1"})
            assert bool(done.returncode) == bool(FAILS.search(shown)), f"{command}\n{done.stdout}"
            printed = iter(done.stdout.splitlines())
            for line in shown.splitlines():
                pattern = re.compile(".*".join(map(re.escape, line.split("…"))))
                assert any(map(pattern.fullmatch, printed)), f"{command}\nlacks: {line}\n{done.stdout}"
