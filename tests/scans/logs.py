"""SARIF logs, written by hand from the standard."""

import json


def result(rule="R1", path="app/cart.py", line=1, **fields):
    place = {"artifactLocation": {"uri": path} if isinstance(path, str) else path}
    region = {"region": {"startLine": line}} if line else {}
    named = {"ruleId": rule} if rule else {}
    return named | {"message": {"text": "bad"}, "locations": [{"physicalLocation": place | region}]} | fields


def error(*where, **fields):
    return result(*where, level="error", **fields)


def scan(*results, tool="lint", rules=(), extensions=(), notifications=(), **fields):
    driver = {"name": tool, "rules": rules, "notifications": notifications}
    return {"tool": {"driver": driver, "extensions": extensions}, "results": results} | fields


def log(*runs, **fields):
    return json.dumps({"version": "2.1.0", "runs": runs} | fields)
