# Copy to .github/workflows/, and set the repository variables SKILLBAKE_GIT_URL and
# SKILLBAKE_REVISION. On a tag, it publishes your library as a server for Linux, macOS and Windows.
name: Release the skills

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - { os: ubuntu-latest, target: x86_64-unknown-linux-musl, exe: "" }
          - { os: macos-latest, target: aarch64-apple-darwin, exe: "" }
          - { os: windows-latest, target: x86_64-pc-windows-msvc, exe: .exe }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    env:
      TARGET: ${{ matrix.target }}
      EXE: ${{ matrix.exe }}
    steps:
      # Digests are of bytes, so the checkout must not change line endings.
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v5
      - run: rustup target add "$TARGET"
      - run: cargo install --locked --git "$SOURCE" --rev "$REVISION" skillbake
        env:
          SOURCE: ${{ vars.SKILLBAKE_GIT_URL }}
          REVISION: ${{ vars.SKILLBAKE_REVISION }}
      - run: skillbake build skills --locked --dist --mcpb --target "$TARGET" -o "dist/skills-server-$TARGET"
      - run: '"dist/skills-server-$TARGET$EXE" verify --lock skills/skillbake.lock'
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: dist/

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
      id-token: write
      attestations: write
    steps:
      - uses: actions/download-artifact@v5
        with:
          path: dist
          merge-multiple: true
      - uses: actions/attest-build-provenance@v3
        with:
          subject-path: dist/*
      - run: gh release create "$GITHUB_REF_NAME" dist/* --repo "$GITHUB_REPOSITORY" --generate-notes
        env:
          GH_TOKEN: ${{ github.token }}
