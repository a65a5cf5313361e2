name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  lint:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: pip install -e '.[lint,test]'
      - run: ruff check && ruff format --check
      - run: mypy --strict

  test:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.12", "3.13", "3.14"]
        build: [interpreted, compiled]
    env:
      STREAMDOWN_NO_COMPILE: ${{ matrix.build == 'interpreted' && '1' || '' }}
      STREAMDOWN_REQUIRE_COMPILED: ${{ matrix.build == 'compiled' && '1' || '' }}
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: pip install '.[test]'
      # Away from the checkout, whose source would shadow the install in subprocesses.
      - run: pytest "$GITHUB_WORKSPACE/tests"
        working-directory: ${{ runner.temp }}
