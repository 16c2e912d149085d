# Tests the screens of examples/menu as another project would, and keeps the evidence of a failure.
name: Example

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

defaults:
  run:
    working-directory: examples/menu

jobs:
  screens:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      # Another repository writes OWNER/REPOSITORY@REF here.
      - uses: ./
      - run: cargo build --locked
      - name: Check the screens
        run: oriel record -o out/menu.cast --size 40x6 --script tests/menu.steps -- ../../target/debug/menu
      - name: Draw the failure
        if: failure()
        run: oriel replay out/menu.cast --svg out/last-screen.svg --gif out/menu.gif
      - name: Keep the evidence
        if: failure()
        uses: actions/upload-artifact@v5
        with:
          name: screens
          path: |
            examples/menu/out
            examples/menu/tests/*.diff.png
            examples/menu/tests/*.actual.png
