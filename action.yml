name: skillbake
description: Installs skillbake from a release's archive, and checks a library of agent skills. It compiles nothing.

inputs:
  library:
    description: The library's folder
    default: skills
  args:
    description: More flags for `skillbake check`, such as `--locked --deny-warnings`
    default: ""
  check:
    description: With `false`, skillbake is only installed, for the steps that follow
    default: "true"
  diff-base:
    description: The commit to compare the library with, in the job's summary. If it is empty, there is no comparison
    default: ${{ github.event.pull_request.base.sha }}
  version:
    description: The release's tag. By default it is the version of this action's own commit
    default: ""
  download-url:
    description: The address of a folder that holds the release's files, such as a mirror
    default: ""

runs:
  using: composite
  steps:
    - shell: bash
      run: bash "$GITHUB_ACTION_PATH/packaging/action.sh"
      env:
        LIBRARY: ${{ inputs.library }}
        ARGS: ${{ inputs.args }}
        CHECK: ${{ inputs.check }}
        DIFF_BASE: ${{ inputs.diff-base }}
        VERSION: ${{ inputs.version }}
        DOWNLOAD_URL: ${{ inputs.download-url }}
        REPOSITORY: ${{ github.action_repository }}
