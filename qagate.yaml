# qagate gates itself: `.ci/run` ends by judging its own test run against this policy.
version: 1
catalog: [docs/promises.md]
evidence: [build/run.jsonl]
suites:
  tests:
    command: pytest -n auto
    min_tests: 1500
  lint:
    command: ruff check --output-format sarif --output-file build/lint.sarif
    report: build/lint.sarif
  wheel:
    command: python -m build --wheel --no-isolation --outdir build/wheel
    produces: [build/wheel/*]
  smoke:
    command: python scripts/smoke_wheel.py
    needs: [wheel]
    uses: [build/wheel/*.whl]
gates:
  release:
    require: [P0, P1]
    suites: [tests, lint, wheel, smoke]
    scans: [{name: lint, tool: ruff, block: low}]
    ships: [build/wheel/*]
    provenance: observed
    flaky: block
