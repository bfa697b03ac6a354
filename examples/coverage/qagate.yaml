version: 1
suites:
  unit:
    command: pytest -q --cov=prices --cov-report=xml
    coverage: coverage.xml
gates:
  release:
    suites: [unit]
    coverage:
      - {name: prices, files: [prices.py], min_changed: 100}
