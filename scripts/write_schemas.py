"""Writes schemas/ again from the models."""

from pathlib import Path

from qagate.commands.schema import SCHEMAS, schema
from qagate.render.json import pretty

for name in SCHEMAS:
    (Path(__file__).parents[1] / "schemas" / f"{name}.schema.json").write_bytes(pretty(schema(name)).encode())
