name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    strategy:
      matrix:
        python: ["3.11", "3.13"]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
          cache: pip
      - run: make lint
      - run: make test
      - run: make asv-check
      - run: make bench
      - uses: actions/upload-artifact@v6
        if: always()
        with:
          name: benchmarks-${{ matrix.python }}
          path: .benchmarks/latest.json
          include-hidden-files: true
