version: 1
suites:
  unit:
    command: pytest -q
gates:
  release:
    suites: [unit]
    block: [tests-removed, tests-skipped]
