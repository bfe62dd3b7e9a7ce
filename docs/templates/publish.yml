# Copy to .github/workflows/, and replace OWNER with the owner of the skillbake repository that you
# use. Each merge publishes the library to the repository that MARKETPLACE names. The secret
# MARKETPLACE_KEY is the private half of a deploy key that may write there.
name: Publish the skills

on:
  push:
    branches: [main]

permissions:
  contents: read

concurrency: publish

jobs:
  publish:
    runs-on: ubuntu-latest
    env:
      MARKETPLACE: ${{ github.repository }}-plugins
    steps:
      - uses: actions/checkout@v5
      - uses: OWNER/skillbake@v0.2.0
        with:
          args: --locked
      - name: Get the templates of every platform
        working-directory: ${{ runner.temp }}
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh release download v0.2.0 --repo OWNER/skillbake --pattern '*-templates.tar.gz*'
          sha256sum --check ./*-templates.tar.gz.sha256
          tar -xzf ./*-templates.tar.gz
      - uses: actions/checkout@v5
        with:
          repository: ${{ env.MARKETPLACE }}
          ssh-key: ${{ secrets.MARKETPLACE_KEY }}
          path: marketplace
      - run: skillbake publish skills --templates "$RUNNER_TEMP/templates" --repository "$MARKETPLACE" -o marketplace
      - name: Push what changed
        working-directory: marketplace
        run: |
          git add --all
          git diff --cached --quiet && exit
          git -c user.name="$GITHUB_ACTOR" -c user.email="$GITHUB_ACTOR@users.noreply.github.com" commit --message "Publish $GITHUB_SHA"
          git push
