name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

env:
  # The `rust-version` of Cargo.toml, so that a new release's lints break nothing.
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install ${{ env.RUSTUP_TOOLCHAIN }} --profile minimal
      - run: cargo build --locked --all-targets
      - run: cargo build --locked --no-default-features
      # These need no driver.
      - run: cargo run --locked -- list
      - run: cargo run --locked -- check galaxy fountain dissolve

  test:
    runs-on: ubuntu-latest
    # Debian 12 has the PoCL, Mesa and Oclgrind that the tests were written on.
    container:
      image: rust:1.95-bookworm
      options: --init
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install ${{ env.RUSTUP_TOOLCHAIN }} --profile minimal --component clippy,rustfmt
      - run: .ci/run
      - run: scripts/check-package
      - if: failure()
        uses: actions/upload-artifact@v4
        with:
          name: frames-that-differ
          path: |
            **/*.actual.png
            **/*.diff.png
          if-no-files-found: ignore
