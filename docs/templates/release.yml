# Copy to .github/workflows/, and replace OWNER with the owner of the skillbake repository that you
# use. On a tag, one machine bakes your library for Linux, macOS and Windows, and publishes it.
name: Release the skills

on:
  push:
    tags: ["v*"]

permissions:
  contents: write
  id-token: write
  attestations: write

jobs:
  release:
    runs-on: ubuntu-latest
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v5
      - uses: OWNER/skillbake@v0.2.0
        with:
          args: --locked
      - name: Get the templates of every platform
        working-directory: ${{ runner.temp }}
        run: |
          gh release download v0.2.0 --repo OWNER/skillbake --pattern '*-templates.tar.gz*'
          sha256sum --check ./*-templates.tar.gz.sha256
          tar -xzf ./*-templates.tar.gz
      - run: >-
          skillbake build skills --locked --dist --mcpb --templates "$RUNNER_TEMP/templates" -o dist/skills-server
          --target x86_64-unknown-linux-gnu --target aarch64-unknown-linux-gnu
          --target x86_64-apple-darwin --target aarch64-apple-darwin
          --target x86_64-pc-windows-msvc --target aarch64-pc-windows-msvc
      - run: dist/skills-server-x86_64-unknown-linux-gnu verify --lock skills/skillbake.lock
      # GitHub attests for a private repository only on its Enterprise plan.
      - uses: actions/attest-build-provenance@v3
        if: ${{ !github.event.repository.private }}
        with:
          subject-path: dist/*
      - run: gh release create "$GITHUB_REF_NAME" dist/* --generate-notes
