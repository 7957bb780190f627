name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: tests-${{ github.ref }}
  cancel-in-progress: true

jobs:
  checkout:
    name: Tests and linters
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: bash .ci/run

  wheel:
    name: A wheel on Python ${{ matrix.python }}, ${{ matrix.dependencies }} dependencies
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - { python: "3.10", dependencies: oldest }
          - { python: "3.15", dependencies: newest }
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - run: scripts/check_wheel python "$DEPENDENCIES"
        env:
          DEPENDENCIES: ${{ matrix.dependencies }}
