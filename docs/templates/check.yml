# Copy to .github/workflows/, and replace OWNER with the owner of the skillbake repository that you
# use. A violation fails the pull request, and is shown on its line.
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
      - uses: OWNER/skillbake@v0.2.0
        with:
          library: skills
          # Leave this out if you keep no skillbake.lock.
          args: --locked
