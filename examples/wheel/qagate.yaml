version: 1
suites:
  build:
    command: python -m build --wheel --no-isolation
    produces: [dist/*]
  smoke:
    command: python smoke.py
    needs: [build]
    uses: [dist/*.whl]
gates:
  release:
    suites: [build, smoke]
    ships: [dist/*]
