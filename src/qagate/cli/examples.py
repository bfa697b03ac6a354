"""The examples that end each command's help."""

from typing import Any

EXAMPLES = {
    "verify": ("verify", "verify reports/junit.xml", "verify --base origin/main --out html=report.html"),
    "explain": ("explain", "explain tests/test_cart.py::test_total", "explain evidence-stale"),
    "validate": ("validate", "validate --since v1.2.0"),
    "run": ("run unit", "run -- pytest tests", "run --report 'build/junit/*.xml' -- make test"),
    "import": ("import reports/junit.xml --suite unit --commit HEAD --exit-code 0",),
    "record": ("record PAY-01 --status passed --level L5 --artifact receipt.png",),
    "checklist": ("checklist", "checklist --interactive"),
    "void": ("void last --reason 'the disk was full'",),
    "prune": ("prune --dry-run", "prune --damaged"),
    "tests": ("tests --failed", "tests 'tests.test_cart::*'"),
    "evals": ("evals run.jsonl",),
    "audit": ("audit logs/agent.jsonl",),
    "impact": ("impact --base origin/main",),
    "confirm": ("confirm draft.yaml",),
    "graph": ("graph node PAY-01",),
    "node": ("graph node PAY-01",),
    "path": ("graph path REQ-7 test:test_refund",),
    "export": ("graph export --format json",),
    "history": ("history --limit 10",),
    "sync": ("sync", "sync --pull-only"),
    "seal": ("seal release.zip",),
    "replay": ("replay release.zip --file dist/shop-1.2.0.tar.gz",),
    "auto": ("auto --dry-run", "auto"),
    "approve": ("approve e2e",),
    "watch": ("watch --auto",),
    "mcp": ("mcp --role planner",),
    "init": ("init",),
    "hook": ("hook install",),
    "install": ("hook install --refs 'refs/tags/v*'",),
    "uninstall": ("hook uninstall",),
    "pre-push": ("hook pre-push --gate release",),
    "adapters": ("adapters",),
    "schema": ("schema policy",),
}


def write_examples(name: str | None, formatter: Any) -> None:
    """Never wrapped, so that each can be copied."""
    if examples := EXAMPLES.get(name or ""):
        with formatter.section("Examples"):
            formatter.write("".join(f"  qagate {example}\n" for example in examples))
