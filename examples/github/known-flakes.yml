# Copy to .github/workflows/ on the default branch. Tells a pull request, a fork's too, when its
# failure matches a known flake. The token can write, so add no checkout of the pull request here.
name: Known flakes

on:
  workflow_run:
    workflows: [CI] # The `name:` of each workflow to watch.
    types: [completed] # Passing runs too: they take back a comment that no longer holds.

permissions:
  actions: read
  checks: read # Tells a job that hung from one that was cancelled.
  pull-requests: write

jobs:
  match:
    if: github.event.workflow_run.event == 'pull_request'
    runs-on: ubuntu-24.04
    # Two runs at once could each leave a comment.
    concurrency: known-flakes-${{ github.event.workflow_run.head_sha }}
    steps:
      - uses: OWNER/assay@main
        with:
          mode: known-flakes
