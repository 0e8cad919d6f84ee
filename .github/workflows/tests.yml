name: tests

on: [push, pull_request]

permissions:
  contents: read

jobs:
  tests:
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        system: [ubuntu-latest, windows-latest, macos-latest]
        python: ["3.11", "3.15"]
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - name: The README's test command
        if: runner.os != 'Windows'
        run: python3 -m venv .venv && .venv/bin/pip install -e ".[test]" && .venv/bin/pytest
      - name: The same in Windows PowerShell 5
        if: runner.os == 'Windows'
        shell: powershell
        run: |
          python -m venv .venv
          .venv\Scripts\python -m pip install -e ".[test]"
          .venv\Scripts\python -m pytest

  hosted:
    name: Colab's versions, and Pyodide
    runs-on: ubuntu-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: python -m pip wheel --no-deps -w dist .
      - run: .ci/colab dist/gdreg-*.whl "$RUNNER_TEMP/colab"
      - run: .ci/pyodide dist/gdreg-*.whl "$RUNNER_TEMP/pyodide"
