# `language: system`: the hook runs the skillbake that is installed, and compiles nothing.
# docs/checking.md shows how pre-commit can install a release's wheel instead.
- id: skillbake-check
  name: skillbake check
  description: Checks the skill library. Give its folder in `args` if that is not `skills`.
  entry: skillbake check
  language: system
  pass_filenames: false
  always_run: true
