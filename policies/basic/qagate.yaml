# What must be true before this project ships. `qagate schema policy` describes every key.
version: 1
catalog: scenarios.yaml

freshness:
  # A change to any other file makes the evidence stale. List only what no test reads.
  ignore: [README.md, CHANGELOG.md]

suites:
  # `qagate run NAME` runs one, and appends what happened to run.jsonl.
  unit:
    command: make test

gates:
  release:
    # These suites must have run on this exact code, with no failure.
    suites: [unit]
    # Once the catalog has scenarios, each of these priorities needs a pass too.
    require: [P0]
    # The tags of releases. The last one is what a change is compared with.
    since: "v*"
    # Warnings that stop a release here. Delete a line to be only warned.
    block:
      - tests-removed # a test that the last release had is gone
      - tests-skipped # a test that ran then is skipped now
      - tests-unmatched # a scenario's `tests` pattern matches no test
      - suite-command # a suite ran only with some other command than its own
      - source-installed # the tests loaded an installed copy that differs from this code
