version: 1
suites:
  lint:
    command: ruff check --isolated --select F,S --output-format sarif --output-file lint.sarif
    report: lint.sarif
gates:
  release:
    suites: [lint]
    scans:
      - {name: lint, tool: ruff, only: new}
