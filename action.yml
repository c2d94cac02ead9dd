name: assay
description: Gate text classifiers against the base branch, or report a repository's flaky jobs and tests
branding:
  icon: check-circle
  color: blue

inputs:
  mode:
    description: evaluate (gate classifiers), digest (of flaky jobs), known-flakes (on a pull request), tests (from JUnit XML) or monitor (verdicts on traffic)
    default: evaluate
  corpus:
    description: Labelled cases; by default, those that assay.toml names
  classifiers:
    description: A SPEC, or a name from assay.toml, on each line; by default, all in assay.toml
  task:
    description: A task file, or the name of a built-in task
  config:
    description: A settings file other than assay.toml
  eval-options:
    description: More flags for `assay eval`, such as `--repeats 3 --max-cost 2`
  gate-options:
    description: More flags for `assay gate`, such as `--min accuracy=0.9`
  working-directory:
    description: Where paths start from
    default: .
  name:
    description: Tells several gates in one repository apart; each has its own baseline and comment
    default: assay
  baseline:
    description: A run, or a folder of runs, to judge against in place of the cached ones
  baseline-branch:
    description: Whose runs to judge against; by default a pull request's base, else the default branch
  allow-missing-baseline:
    description: Whether a first run, or a classifier added beside all the old ones, passes with a warning
    default: 'true'
  reset-baseline:
    description: Forget the earlier runs, so as to accept a drop
    default: 'false'
  keep:
    description: How many runs of each classifier the cache holds, besides the oldest and the anchor
    default: '30'
  cache-replies:
    description: Whether models' replies are kept for later runs
    default: 'true'
  shard:
    description: Evaluate part I/N, and leave the gate to a later job
  merge:
    description: A folder of shards to merge and gate, in place of evaluating
  report-text:
    description: Whether the HTML report of an evaluation, or a monitor's report, holds the cases' text, quotes and replies
    default: 'true'
  verdicts:
    description: A classifier's verdicts on traffic; a file or a glob on each line, the oldest first
  reference:
    description: The run or the file of verdicts to test them for drift against
  monitor-options:
    description: More flags for `assay monitor`, such as `--by week`
  days:
    description: The period of a digest, by default 7, or the window of the tests' history, by default 21
  scan-days:
    description: How far back a scan goes; by default 28 days or two periods for a digest, and 7 for known flakes
  scan-options:
    description: More flags for `assay ci scan`
  classifier:
    description: The SPEC that finds the causes in a digest, and so is sent the logs; by default, the rules. For tests, it is sent the failures; by default, none is asked
  issue:
    description: Whether to keep the digest in an issue
    default: 'true'
  reports:
    description: The job's JUnit XML; a file, a folder or a glob on each line
  observe-only:
    description: Whether a new regression in the tests, or a fault, only warns
    default: 'false'
  record-options:
    description: More flags for `assay tests record`, such as `--seed 42`
  analyze-options:
    description: More flags for `assay tests analyze`
  quarantine:
    description: Whether to add what `assay tests quarantine` would do
    default: 'true'
  quarantine-options:
    description: More flags for that dry run, such as `--root e2e`
  leg:
    description: Tells the legs of a matrix apart; each has its own history of tests
    default: ${{ toJSON(matrix) }}
  artifact:
    description: Whether to attach the HTML report or the dashboard, and a digest's scan, to the workflow run
    default: 'true'
  comment:
    description: Whether to keep a comment on the pull request
    default: 'true'
  token:
    description: Reads the workflow runs, and writes the comment or the issue
    default: ${{ github.token }}
  binary:
    description: An assay program to use, in place of a release's or a new build

outputs:
  result:
    description: passed, failed, inconclusive, error, or for a shard, evaluated; for a digest clean, flaky or partial; for known flakes matched, unmatched or error; for a monitor steady, drifted or error
    value: ${{ steps.gate.outputs.result || steps.evaluate.outputs.result || steps.digest.outputs.result || steps.match.outputs.result || steps.tests-summary.outputs.result || steps.monitor.outputs.result }}
  compared:
    description: true if every classifier, or the tests, had a baseline
    value: ${{ steps.gate.outputs.compared || steps.analyze.outputs.compared }}
  accuracy:
    description: A JSON object of each classifier's accuracy
    value: ${{ steps.gate.outputs.accuracy }}
  runs:
    description: The folder of the new runs
    value: ${{ steps.plan.outputs.runs }}
  history:
    description: The folder of the cached runs, for `assay history` or `assay tests`
    value: ${{ steps.plan.outputs.history || steps.analyze.outputs.history }}
  json:
    description: The file of `assay gate --json` or `assay tests analyze --json`, or a digest's scan
    value: ${{ steps.gate.outputs.json || steps.scan.outputs.json || steps.analyze.outputs.json || steps.monitor.outputs.json }}
  junit:
    description: The gate's checks, as a JUnit XML file
    value: ${{ steps.gate.outputs.junit }}
  markdown:
    description: The whole report, as a Markdown file
    value: ${{ steps.summary.outputs.markdown || steps.digest.outputs.markdown || steps.match.outputs.markdown || steps.tests-summary.outputs.markdown || steps.monitor.outputs.markdown }}
  html:
    description: The HTML report, as a file
    value: ${{ steps.page.outputs.html || steps.digest.outputs.html || steps.analyze.outputs.html || steps.monitor.outputs.html }}
  artifact-url:
    description: The artifact's address, if one was attached
    value: ${{ steps.artifact.outputs.artifact-url || steps.digest-artifact.outputs.artifact-url || steps.dashboard.outputs.artifact-url || steps.monitor-artifact.outputs.artifact-url }}
  issue-url:
    description: The digest issue's address, if it was written
    value: ${{ steps.issue.outputs.url }}
  comment-url:
    description: The comment's address, if one was written
    value: ${{ steps.comment.outputs.url || steps.flakes-comment.outputs.url || steps.tests-comment.outputs.url }}
  quarantine-pending:
    description: true if `assay tests quarantine` would tag or release a test
    value: ${{ steps.quarantine.outputs.pending }}
  binary:
    description: The assay program
    value: ${{ steps.setup.outputs.program }}

# No expression stands in a `run:` line, where the shell would read its value as code.
# A mode is a folder of action/ with a plan.sh, and a run of steps below.
runs:
  using: composite
  steps:
    - name: Find the program and a folder to work in
      id: setup
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: '"$GITHUB_ACTION_PATH/action/plan.sh"'
      env:
        INPUT_MODE: ${{ inputs.mode }}
        INPUT_NAME: ${{ inputs.name }}
        INPUT_BINARY: ${{ inputs.binary }}
        INPUT_COMMENT: ${{ inputs.comment }}
        INPUT_ARTIFACT: ${{ inputs.artifact }}

    # Each mode plans before the program is built, which takes minutes.
    - name: Check the inputs, and choose the cache keys
      id: plan
      if: inputs.mode == 'evaluate'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: '"$GITHUB_ACTION_PATH/action/evaluate/plan.sh"'
      env:
        WORK: ${{ steps.setup.outputs.work }}
        INPUT_NAME: ${{ inputs.name }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_BASELINE_BRANCH: ${{ inputs.baseline-branch }}
        INPUT_ALLOW_MISSING_BASELINE: ${{ inputs.allow-missing-baseline }}
        INPUT_RESET_BASELINE: ${{ inputs.reset-baseline }}
        INPUT_KEEP: ${{ inputs.keep }}
        INPUT_CACHE_REPLIES: ${{ inputs.cache-replies }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_MERGE: ${{ inputs.merge }}
        INPUT_REPORT_TEXT: ${{ inputs.report-text }}

    - name: Check the inputs of the digest
      id: digest-plan
      if: inputs.mode == 'digest'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/action/digest/plan.sh"'
      env:
        INPUT_DAYS: ${{ inputs.days || '7' }}
        INPUT_SCAN_DAYS: ${{ inputs.scan-days }}
        INPUT_ISSUE: ${{ inputs.issue }}
        INPUT_CLASSIFIERS: ${{ inputs.classifiers }}

    - name: Find the pull request and its failed runs
      id: flakes-plan
      if: inputs.mode == 'known-flakes'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/action/known-flakes/plan.sh"'
      env:
        WORK: ${{ steps.setup.outputs.work }}
        INPUT_SCAN_DAYS: ${{ inputs.scan-days }}
        INPUT_TOKEN: ${{ inputs.token }}

    - name: Check the inputs for tests, and choose the cache keys
      id: tests-plan
      if: inputs.mode == 'tests'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/action/tests/plan.sh"'
      env:
        WORK: ${{ steps.setup.outputs.work }}
        INPUT_NAME: ${{ inputs.name }}
        INPUT_LEG: ${{ inputs.leg }}
        INPUT_REPORTS: ${{ inputs.reports }}
        INPUT_DAYS: ${{ inputs.days || '21' }}
        INPUT_OBSERVE_ONLY: ${{ inputs.observe-only }}
        INPUT_QUARANTINE: ${{ inputs.quarantine }}

    - name: Check the inputs of the monitor
      if: inputs.mode == 'monitor'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/action/monitor/plan.sh"'
      env:
        INPUT_VERDICTS: ${{ inputs.verdicts }}
        INPUT_REFERENCE: ${{ inputs.reference }}
        INPUT_REPORT_TEXT: ${{ inputs.report-text }}

    # This comes before any `uses:`, after which the runner may name that action's repository.
    - name: Take the program from a release
      id: release
      if: inputs.binary == '' && steps.flakes-plan.outputs.idle != 'true'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/action/release.sh"'
      env:
        PROGRAM: ${{ steps.setup.outputs.program }}
        ACTION_REPOSITORY: ${{ github.action_repository }}

    - name: Restore the program
      id: program
      if: steps.release.outcome == 'success' && steps.release.outputs.taken != 'true'
      uses: actions/cache/restore@v5
      with:
        path: |
          ${{ steps.setup.outputs.program }}
          ${{ steps.setup.outputs.program }}.lib
        key: ${{ steps.setup.outputs.program-key }}

    - name: Build the program
      if: steps.release.outcome == 'success' && steps.release.outputs.taken != 'true'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/action/build.sh"'
      env:
        PROGRAM: ${{ steps.setup.outputs.program }}

    - name: Save the program
      if: steps.release.outcome == 'success' && steps.release.outputs.taken != 'true' && steps.program.outputs.cache-hit != 'true'
      uses: actions/cache/save@v5
      with:
        path: |
          ${{ steps.setup.outputs.program }}
          ${{ steps.setup.outputs.program }}.lib
        key: ${{ steps.setup.outputs.program-key }}

    # mode: evaluate
    - name: Restore the baseline
      id: history
      if: steps.plan.outputs.reads-history == 'true'
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.plan.outputs.history }}
        key: ${{ steps.plan.outputs.history-key }}
        restore-keys: |
          ${{ steps.plan.outputs.base-history }}
          ${{ steps.plan.outputs.default-history }}

    # A pull request's own replies serve only while its baseline stands: a newer baseline may come
    # from a model that has drifted since.
    - name: Restore the models' replies
      id: replies
      if: steps.plan.outputs.keeps-replies == 'true'
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.plan.outputs.replies }}
        key: ${{ steps.plan.outputs.own-replies }}${{ steps.history.outputs.cache-matched-key }}/${{ steps.plan.outputs.attempt }}
        restore-keys: |
          ${{ steps.plan.outputs.own-replies }}${{ steps.history.outputs.cache-matched-key }}/
          ${{ steps.plan.outputs.base-replies }}

    - name: Evaluate
      id: evaluate
      if: inputs.mode == 'evaluate'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: '"$GITHUB_ACTION_PATH/action/evaluate/evaluate.sh"'
      env:
        PROGRAM: ${{ steps.setup.outputs.program }}
        WORK: ${{ steps.setup.outputs.work }}
        KEEPS_REPLIES: ${{ steps.plan.outputs.keeps-replies }}
        INPUT_CORPUS: ${{ inputs.corpus }}
        INPUT_CLASSIFIERS: ${{ inputs.classifiers }}
        INPUT_TASK: ${{ inputs.task }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_EVAL_OPTIONS: ${{ inputs.eval-options }}
        INPUT_SHARD: ${{ inputs.shard }}
        INPUT_MERGE: ${{ inputs.merge }}

    - name: Save the models' replies
      if: steps.evaluate.outputs.has-replies == 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.plan.outputs.replies }}
        key: ${{ steps.replies.outputs.cache-primary-key }}

    - name: Gate
      id: gate
      if: steps.evaluate.outputs.result == 'evaluated' && inputs.shard == ''
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: '"$GITHUB_ACTION_PATH/action/evaluate/gate.sh"'
      env:
        PROGRAM: ${{ steps.setup.outputs.program }}
        WORK: ${{ steps.setup.outputs.work }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_GATE_OPTIONS: ${{ inputs.gate-options }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_ALLOW_MISSING_BASELINE: ${{ inputs.allow-missing-baseline }}
        INPUT_RESET_BASELINE: ${{ inputs.reset-baseline }}

    - name: Write the HTML report
      id: page
      if: steps.gate.outcome == 'success'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: '"$GITHUB_ACTION_PATH/action/evaluate/page.sh"'
      env:
        PROGRAM: ${{ steps.setup.outputs.program }}
        WORK: ${{ steps.setup.outputs.work }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_REPORT_TEXT: ${{ inputs.report-text }}

    - name: Attach the HTML report
      id: artifact
      if: inputs.artifact == 'true' && steps.page.outputs.html != ''
      continue-on-error: true
      uses: actions/upload-artifact@v6
      with:
        name: ${{ inputs.name }}-report
        path: ${{ steps.page.outputs.html }}
        overwrite: true

    - name: Add the runs to the history
      id: record
      if: steps.gate.outputs.result == 'passed' && steps.plan.outputs.writes-history == 'true'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/action/evaluate/record.sh"'
      env:
        WORK: ${{ steps.setup.outputs.work }}
        INPUT_KEEP: ${{ inputs.keep }}

    - name: Save the baseline
      if: steps.record.outcome == 'success'
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.plan.outputs.history }}
        key: ${{ steps.plan.outputs.history-key }}

    - name: Write the job summary
      id: summary
      if: inputs.mode == 'evaluate' && inputs.shard == ''
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: '"$GITHUB_ACTION_PATH/action/evaluate/summary.sh"'
      env:
        PROGRAM: ${{ steps.setup.outputs.program }}
        WORK: ${{ steps.setup.outputs.work }}
        RESULT: ${{ steps.gate.outputs.result || steps.evaluate.outputs.result }}
        COMMIT: ${{ steps.plan.outputs.commit }}
        ARTIFACT_URL: ${{ steps.artifact.outputs.artifact-url }}
        COMPARED: ${{ steps.gate.outputs.compared }}
        INPUT_NAME: ${{ inputs.name }}

    - name: Comment on the pull request
      id: comment
      if: inputs.shard == '' && inputs.comment == 'true' && steps.plan.outputs.pull-request != ''
      shell: bash
      run: '"$GITHUB_ACTION_PATH/action/evaluate/comment.sh"'
      env:
        WORK: ${{ steps.setup.outputs.work }}
        PULL_REQUEST: ${{ steps.plan.outputs.pull-request }}
        INPUT_NAME: ${{ inputs.name }}
        INPUT_TOKEN: ${{ inputs.token }}
        WORKFLOW_TOKEN: ${{ inputs.token == github.token }}

    - name: Pass or fail
      if: inputs.mode == 'evaluate'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/action/evaluate/conclude.sh"'
      env:
        WORK: ${{ steps.setup.outputs.work }}
        RESULT: ${{ steps.gate.outputs.result || steps.evaluate.outputs.result }}

    # mode: digest
    - name: Restore what earlier scans fetched
      if: inputs.mode == 'digest'
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.digest-plan.outputs.kept }}
        key: ${{ steps.digest-plan.outputs.key }}
        restore-keys: ${{ steps.digest-plan.outputs.any-key }}

    - name: Scan the workflow runs
      id: scan
      if: inputs.mode == 'digest'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/action/digest/scan.sh"'
      env:
        PROGRAM: ${{ steps.setup.outputs.program }}
        WORK: ${{ steps.setup.outputs.work }}
        SCAN_DAYS: ${{ steps.digest-plan.outputs.scan-days }}
        INPUT_SCAN_OPTIONS: ${{ inputs.scan-options }}
        INPUT_TOKEN: ${{ inputs.token }}

    - name: Find the causes
      if: steps.scan.outputs.json != ''
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: '"$GITHUB_ACTION_PATH/action/digest/classify.sh"'
      env:
        PROGRAM: ${{ steps.setup.outputs.program }}
        WORK: ${{ steps.setup.outputs.work }}
        INPUT_CLASSIFIER: ${{ inputs.classifier }}
        INPUT_TASK: ${{ inputs.task }}
        INPUT_CONFIG: ${{ inputs.config }}

    # Also after a scan that broke, so that the next one resumes.
    - name: Save what the scan fetched
      if: steps.scan.outputs.worth-keeping == 'true'
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.digest-plan.outputs.kept }}
        key: ${{ steps.digest-plan.outputs.key }}

    - name: Write the digest, or fail without a scan
      id: digest
      if: inputs.mode == 'digest'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/action/digest/report.sh"'
      env:
        PROGRAM: ${{ steps.setup.outputs.program }}
        WORK: ${{ steps.setup.outputs.work }}
        INPUT_DAYS: ${{ inputs.days || '7' }}

    - name: Attach the page and the scan
      id: digest-artifact
      if: inputs.artifact == 'true' && steps.digest.outputs.attachments != ''
      continue-on-error: true
      uses: actions/upload-artifact@v6
      with:
        name: ${{ inputs.name }}-flaky-jobs
        path: ${{ steps.digest.outputs.attachments }}
        overwrite: true

    - name: Keep the digest issue
      id: issue
      if: inputs.mode == 'digest' && inputs.issue == 'true'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/action/digest/issue.sh"'
      env:
        WORK: ${{ steps.setup.outputs.work }}
        INPUT_DAYS: ${{ inputs.days || '7' }}
        INPUT_TOKEN: ${{ inputs.token }}
        WORKFLOW_TOKEN: ${{ inputs.token == github.token }}

    # mode: known-flakes
    - name: Restore the digest's scan
      if: steps.flakes-plan.outputs.idle == 'false'
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.flakes-plan.outputs.kept }}
        key: ${{ steps.flakes-plan.outputs.key }}
        restore-keys: ${{ steps.flakes-plan.outputs.any-key }}

    - name: Match the failures with known flakes
      id: match
      if: steps.flakes-plan.outputs.commit != ''
      shell: bash
      run: '"$GITHUB_ACTION_PATH/action/known-flakes/match.sh"'
      env:
        PROGRAM: ${{ steps.setup.outputs.program }}
        WORK: ${{ steps.setup.outputs.work }}
        COMMIT: ${{ steps.flakes-plan.outputs.commit }}
        SCAN_DAYS: ${{ steps.flakes-plan.outputs.scan-days }}
        INPUT_SCAN_OPTIONS: ${{ inputs.scan-options }}
        INPUT_TOKEN: ${{ inputs.token }}

    - name: Say so on the pull request
      id: flakes-comment
      if: inputs.comment == 'true' && steps.match.outputs.result != ''
      shell: bash
      run: '"$GITHUB_ACTION_PATH/action/known-flakes/comment.sh"'
      env:
        WORK: ${{ steps.setup.outputs.work }}
        RESULT: ${{ steps.match.outputs.result }}
        COMMIT: ${{ steps.flakes-plan.outputs.commit }}
        PULL_REQUESTS: ${{ steps.flakes-plan.outputs.pull-requests }}
        INPUT_TOKEN: ${{ inputs.token }}
        WORKFLOW_TOKEN: ${{ inputs.token == github.token }}

    # mode: tests
    - name: Restore the default branch's history and baseline
      if: inputs.mode == 'tests'
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.tests-plan.outputs.default-folder }}
        key: ${{ steps.tests-plan.outputs.default-keys }}newest
        restore-keys: ${{ steps.tests-plan.outputs.default-keys }}

    - name: Restore this branch's history
      if: steps.tests-plan.outputs.branch-keys != ''
      uses: actions/cache/restore@v5
      with:
        path: ${{ steps.tests-plan.outputs.own-folder }}
        key: ${{ steps.tests-plan.outputs.own-key }}
        restore-keys: ${{ steps.tests-plan.outputs.branch-keys }}

    - name: Record the reports
      id: tests-record
      if: inputs.mode == 'tests'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: '"$GITHUB_ACTION_PATH/action/tests/record.sh"'
      env:
        PROGRAM: ${{ steps.setup.outputs.program }}
        OWN_FOLDER: ${{ steps.tests-plan.outputs.own-folder }}
        INPUT_REPORTS: ${{ inputs.reports }}
        INPUT_RECORD_OPTIONS: ${{ inputs.record-options }}
        INPUT_DAYS: ${{ inputs.days || '21' }}

    - name: Analyse the history
      id: analyze
      if: steps.tests-record.outputs.recorded == 'true'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: '"$GITHUB_ACTION_PATH/action/tests/analyze.sh"'
      env:
        PROGRAM: ${{ steps.setup.outputs.program }}
        WORK: ${{ steps.setup.outputs.work }}
        OWN_FOLDER: ${{ steps.tests-plan.outputs.own-folder }}
        INPUT_DAYS: ${{ inputs.days || '21' }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_CLASSIFIER: ${{ inputs.classifier }}
        INPUT_ANALYZE_OPTIONS: ${{ inputs.analyze-options }}

    - name: Save the history
      if: steps.tests-record.outputs.recorded == 'true' && steps.tests-plan.outputs.own-key != ''
      uses: actions/cache/save@v5
      with:
        path: ${{ steps.tests-plan.outputs.own-folder }}
        key: ${{ steps.tests-plan.outputs.own-key }}

    - name: Try the quarantine
      id: quarantine
      if: inputs.quarantine == 'true' && steps.analyze.outputs.result != ''
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: '"$GITHUB_ACTION_PATH/action/tests/quarantine.sh"'
      env:
        PROGRAM: ${{ steps.setup.outputs.program }}
        WORK: ${{ steps.setup.outputs.work }}
        HISTORY: ${{ steps.analyze.outputs.history }}
        INPUT_DAYS: ${{ inputs.days || '21' }}
        INPUT_CONFIG: ${{ inputs.config }}
        INPUT_QUARANTINE_OPTIONS: ${{ inputs.quarantine-options }}

    - name: Attach the dashboard
      id: dashboard
      if: inputs.artifact == 'true' && steps.analyze.outputs.html != ''
      continue-on-error: true
      uses: actions/upload-artifact@v6
      with:
        name: ${{ steps.tests-plan.outputs.suite }}-tests
        path: ${{ steps.analyze.outputs.html }}
        overwrite: true

    - name: Write the summary of the tests
      id: tests-summary
      if: inputs.mode == 'tests'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/action/tests/summary.sh"'
      env:
        WORK: ${{ steps.setup.outputs.work }}
        RESULT: ${{ steps.analyze.outputs.result || 'error' }}
        COMPARED: ${{ steps.analyze.outputs.compared }}
        COMMIT: ${{ steps.tests-plan.outputs.commit }}
        LEG: ${{ steps.tests-plan.outputs.leg }}
        ARTIFACT_URL: ${{ steps.dashboard.outputs.artifact-url }}
        INPUT_NAME: ${{ inputs.name }}
        INPUT_OBSERVE_ONLY: ${{ inputs.observe-only }}

    - name: Keep the comment on the tests
      id: tests-comment
      if: inputs.comment == 'true' && steps.tests-plan.outputs.pull-request != ''
      shell: bash
      run: '"$GITHUB_ACTION_PATH/action/tests/comment.sh"'
      env:
        WORK: ${{ steps.setup.outputs.work }}
        RESULT: ${{ steps.tests-summary.outputs.result }}
        PULL_REQUEST: ${{ steps.tests-plan.outputs.pull-request }}
        SUITE: ${{ steps.tests-plan.outputs.suite }}
        LEG: ${{ steps.tests-plan.outputs.leg }}
        INPUT_TOKEN: ${{ inputs.token }}
        WORKFLOW_TOKEN: ${{ inputs.token == github.token }}

    - name: Fail for a new regression
      if: inputs.mode == 'tests'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/action/tests/conclude.sh"'
      env:
        RESULT: ${{ steps.tests-summary.outputs.result }}
        INPUT_OBSERVE_ONLY: ${{ inputs.observe-only }}

    # mode: monitor
    - name: Test the verdicts for drift
      id: monitor
      if: inputs.mode == 'monitor'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: '"$GITHUB_ACTION_PATH/action/monitor/monitor.sh"'
      env:
        PROGRAM: ${{ steps.setup.outputs.program }}
        WORK: ${{ steps.setup.outputs.work }}
        INPUT_VERDICTS: ${{ inputs.verdicts }}
        INPUT_REFERENCE: ${{ inputs.reference }}
        INPUT_MONITOR_OPTIONS: ${{ inputs.monitor-options }}
        INPUT_REPORT_TEXT: ${{ inputs.report-text }}

    - name: Attach the monitor's page
      id: monitor-artifact
      if: inputs.artifact == 'true' && steps.monitor.outputs.html != ''
      continue-on-error: true
      uses: actions/upload-artifact@v6
      with:
        name: ${{ inputs.name }}-monitor
        path: ${{ steps.monitor.outputs.html }}
        overwrite: true

    - name: Fail for drift
      if: inputs.mode == 'monitor'
      shell: bash
      run: '"$GITHUB_ACTION_PATH/action/monitor/conclude.sh"'
      env:
        WORK: ${{ steps.setup.outputs.work }}
        RESULT: ${{ steps.monitor.outputs.result }}
