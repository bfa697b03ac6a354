# Copy to .github/workflows/gate.yml, and point `your-org/qagate` at qagate's repository.
name: gate

on:
  pull_request:
  push:
    branches: [main]
    tags: ["v*"]

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        python: ["3.12", "3.13"]
    steps:
      # A shallow clone is enough here. On a pull request this is the merge commit, as in the gate's job.
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: pip install pytest "qagate @ git+https://github.com/your-org/qagate"
      - name: Test
        env:
          PYTHON_VERSION: ${{ matrix.python }}
        run: qagate run unit --env "python=$PYTHON_VERSION" --ledger "evidence/$PYTHON_VERSION.jsonl"
      # A ledger that holds a failure is evidence too.
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: ledger-${{ matrix.python }}
          path: evidence
          overwrite: true

  gate:
    needs: test
    # Whatever became of the tests: GitHub takes a required job that was skipped for one that passed.
    if: always()
    runs-on: ubuntu-latest
    # To publish runs under refs/qagate/, and to comment. This job runs none of the project's code.
    permissions:
      contents: write
      pull-requests: write
    steps:
      # All history: the pull request's base and its `Drops-Tests` lines, the last release's tag, and the
      # commits that people tested. The checkout keeps its credentials, for `sync`.
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/download-artifact@v4
        with:
          pattern: ledger-*
          path: evidence
      - uses: your-org/qagate@main
        with:
          # A pull request is judged by the policy of its base. On a push this is empty.
          policy-from: ${{ github.event.pull_request.base.sha }}
          base: ${{ github.event.pull_request.base.sha }}
          # Forks and Dependabot have a token that can only read.
          sync: ${{ (github.event.pull_request.head.repo.fork || github.actor == 'dependabot[bot]') && 'pull-only' || 'true' }}
          keep: 90d
          comment: true
          out: html=qagate.html
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: decision
          path: qagate.html
          overwrite: true
