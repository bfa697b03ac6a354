version: 1
# Each job of the matrix leaves a ledger here.
evidence: [evidence]
suites:
  unit:
    command: pytest
    # The gate needs every cell, so a job that never reported blocks like one that failed.
    matrix: {python: ["3.12", "3.13"]}
gates:
  release:
    suites: [unit]
    provenance: observed
    block: [tests-removed, tests-skipped]
