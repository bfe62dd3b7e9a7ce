# Copy to .github/workflows/, and set the repository variables SKILLBAKE_GIT_URL and
# SKILLBAKE_REVISION. A violation fails the pull request, and is shown on its line.
name: Check the skills

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/cache@v4
        id: cache
        with:
          path: ~/.cargo/bin/skillbake
          key: skillbake-${{ runner.os }}-${{ vars.SKILLBAKE_REVISION }}
      - run: cargo install --locked --git "$SOURCE" --rev "$REVISION" skillbake
        env:
          SOURCE: ${{ vars.SKILLBAKE_GIT_URL }}
          REVISION: ${{ vars.SKILLBAKE_REVISION }}
        if: steps.cache.outputs.cache-hit != 'true'
      # Leave --locked out if you keep no skillbake.lock.
      - run: skillbake check skills --locked --format github
