# `language: system`: install skillbake first. pre-commit's own Rust support would build this
# repository's root package, which is the starter server.
- id: skillbake-check
  name: skillbake check
  description: Checks the skill library. Give its folder in `args` if that is not `skills`.
  entry: skillbake check
  language: system
  pass_filenames: false
  always_run: true
