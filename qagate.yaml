# qagate gates itself: `.ci/run` ends by judging its own test run against this policy.
version: 1
catalog: [docs/promises.md]
evidence: [build/run.jsonl]
suites:
  tests:
    command: pytest -n auto
    min_tests: 1500
  # The engine's rules, by the tests that judge in their own process. Tracing all tests would cost far more.
  engine:
    command: >-
      pytest -q --cov=src/qagate/engine --cov-report=lcov:build/engine.lcov tests/engine
      tests/gate/test_age.py tests/gate/test_demand.py tests/gate/test_links.py
      tests/gate/test_outcomes.py tests/gate/test_runs.py tests/gate/test_waivers.py
    coverage: build/engine.lcov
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
    suites: [tests, engine, lint, wheel, smoke]
    coverage: [{name: engine, files: [src/qagate/engine/**], min: 88}]
    block: [coverage-unmeasured]
    scans: [{name: lint, tool: ruff, block: low}]
    ships: [build/wheel/*]
    provenance: observed
    flaky: block
