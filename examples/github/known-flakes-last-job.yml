# The known flakes as a last job of your own workflow. A fork's token cannot write, so its pull
# request gets the job summary alone: known-flakes.yml has no such limit.
name: CI

on: pull_request

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - run: make test

  # A job of its own, so that the token that writes never meets the pull request's code.
  known-flakes:
    needs: [test]
    if: failure() # With `${{ !cancelled() }}`, a pass also takes back an earlier comment.
    runs-on: ubuntu-24.04
    permissions:
      actions: read
      checks: read
      pull-requests: write
    steps:
      - uses: OWNER/assay@main
        with:
          mode: known-flakes
