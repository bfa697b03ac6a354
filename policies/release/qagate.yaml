# What must be true before this project ships. `qagate schema policy` describes every key.
version: 1
catalog: scenarios.yaml
defects: defects.yaml
waivers: waivers.yaml

# P0: never ship without it. P1: checked every night. P2 and P3: required once a change touches them.
priorities: [P0, P1, P2, P3]

freshness:
  # A change to any other file makes the evidence stale.
  ignore: [README.md, CHANGELOG.md]

suites:
  # `qagate run NAME` runs one, and appends what happened to run.jsonl.
  unit:
    command: make test

gates:
  # The first gate is the default.
  release:
    # No critical test fails, and none is missing, skipped or stale.
    require: [P0]
    suites: [unit]
    flaky: block
    # Every critical risk in the catalog is verified by its scenarios.
    risks: [critical]
    # No defect of these severities is open. Any other that is open warns.
    defects: [blocker, critical, major]
    # Whatever has changed since the last release's tag is proven again, whatever its priority.
    regression: true
    since: "v*"
    # An exception is an entry in waivers.yaml. There is none for P0, or for a blocker or critical defect.
    waivable: [P1, P2, P3]

  # qagate verify --gate nightly
  nightly:
    require: [P0, P1]
    suites: [unit]
    max_age: 36h
    flaky: warn
    defects: [blocker]
