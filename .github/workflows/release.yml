# On a tag, tests skillbake on each system, and publishes its packages and templates.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

env:
  # Another Rust gives other bytes, and may name functions otherwise than src/start-up.ld does.
  RUSTUP_TOOLCHAIN: 1.95.0

jobs:
  package:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, macos-15-intel, macos-15, windows-2025, windows-11-arm]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --component clippy,rustfmt --no-self-update
      - run: cargo test --locked
      - run: python packaging/build
      - name: Install the wheel, and use a server that it bakes
        run: |
          python -m pip install --no-index dist/*.whl
          npm install --no-package-lock --no-audit --no-fund --ignore-scripts
          node --test tests/e2e/platforms.test.mjs
      - name: Bake the starter server, and keep this platform's templates
        run: |
          target=$(rustc --print host-tuple)
          skillbake build skills --dist --mcpb -o "dist/starter-$target"
          skillbake template -o templates
          skillbake template -o templates --model
          skillbake template -o templates --http
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.os }}
          path: |
            dist/
            templates/

  prove:
    runs-on: ubuntu-24.04
    container:
      image: rust:1.95.0-bookworm
      # The tests trace programs, and cut them off from the network.
      options: --privileged
    steps:
      - uses: actions/checkout@v5
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: |
          apt-get update -qq && apt-get install -qq python3-venv
          rustup component add clippy rustfmt
          git config --global --add safe.directory '*'
          .ci/run release

  publish:
    if: github.ref_type == 'tag'
    needs: [package, prove]
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      id-token: write
      attestations: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          merge-multiple: true
      - name: Gather the templates of every platform, for `build --templates`
        run: |
          name=skillbake-${GITHUB_REF_NAME#v}-templates.tar.gz
          tar -czf "dist/$name" templates
          cd dist
          sha256sum "$name" > "$name.sha256"
          # The Action finds a release's files by its tag.
          test -f "skillbake-${GITHUB_REF_NAME#v}-x86_64-unknown-linux-gnu.tar.gz"
      # GitHub attests for a private repository only on its Enterprise plan.
      - uses: actions/attest-build-provenance@v3
        if: ${{ !github.event.repository.private }}
        with:
          subject-path: dist/*
      - run: gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
