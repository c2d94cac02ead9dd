# Copy to .github/workflows/. Keeps one issue on the week's flaky jobs.
name: Flaky jobs

on:
  schedule:
    - cron: '23 6 * * 1'
    - cron: '23 6 * * 4' # Only scans: GitHub drops a cache after seven idle days.
  workflow_dispatch:

permissions:
  actions: read
  checks: read # Tells a job that hung from one that was cancelled.
  issues: write

# Two runs at once could each open an issue.
concurrency: flaky-digest

jobs:
  digest:
    runs-on: ubuntu-24.04
    steps:
      - uses: OWNER/assay@main
        with:
          mode: digest
          issue: ${{ github.event.schedule != '23 6 * * 4' }}
