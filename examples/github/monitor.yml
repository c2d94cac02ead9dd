# Copy to .github/workflows/. Fails, and so tells you, when the last week's traffic has drifted.
name: Classifier monitor

on:
  schedule:
    - cron: '41 6 * * 1'
  workflow_dispatch:

permissions:
  contents: read

jobs:
  monitor:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - run: ./export-verdicts.sh traffic # Yours: a file for each week, from your logs.
      - uses: OWNER/assay@main
        with:
          mode: monitor
          verdicts: traffic/*.jsonl
          reference: reference.jsonl
          report-text: false # Whoever can see the run would see your users' texts.
