"""Large built files, with a ledger which says that they were built and tested."""

import hashlib
import random
from pathlib import Path

import orjson
from gate_inputs import COMMIT

_POLICY = """\
version: 1
suites: {build: {produces: dist/*}, smoke: {uses: dist/*}}
gates: {release: {suites: [build, smoke], ships: dist/*}}
"""


def write_build(folder: Path, files: int, size: int) -> list[str]:
    """Gives the files' paths."""
    (folder / "dist").mkdir(parents=True)
    built = []
    for number in range(files):
        name, content = f"dist/part-{number}.bin", random.Random(number).randbytes(4096) * (size // 4096)
        (folder / name).write_bytes(content)
        built.append({"path": name, "sha256": hashlib.sha256(content).hexdigest()})
    rows = [
        row
        for suite, start, end in (("build", {}, {"produced": built}), ("smoke", {"used": built}, {}))
        for row in (
            {"type": "run", "id": suite, "suite": suite, "commit": COMMIT} | start,
            {"run": suite, "test": suite, "status": "passed"},
            {"type": "end", "run": suite, "exit_code": 0} | end,
        )
    ]
    (folder / "run.jsonl").write_bytes(b"".join(orjson.dumps(row) + b"\n" for row in rows))
    (folder / "qagate.yaml").write_text(_POLICY, encoding="utf-8")
    return [file["path"] for file in built]
