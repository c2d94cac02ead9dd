# Copy to .gitlab-ci.yml. Runs pytest in two lanes, and judges each test by its history.
#
# Merge requests read the default branch's cache, so turn off "Use separate caches for protected
# branches" in Settings > CI/CD > General pipelines. A nightly schedule runs one commit again, which
# is how a flake shows.
workflow:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH

variables:
  OBSERVE_ONLY: 'false' # 'true', to see the verdicts for a while before they block.

default:
  image: registry.example.com/tests # With assay (see assay's Dockerfile) and pytest.

.lane:
  artifacts:
    when: always
    paths: [reports]
    reports:
      junit: reports/*.xml

blocking:
  extends: .lane
  script:
    - pytest -m 'not quarantined' --junitxml reports/blocking.xml

# Quarantined tests must keep running to earn their release. Status 5 means that there is none.
non-blocking:
  extends: .lane
  allow_failure: true
  script:
    - pytest -m quarantined --junitxml reports/quarantined.xml || [ $? = 5 ]

.verdicts:
  stage: .post
  resource_group: assay-tests-$CI_COMMIT_REF_SLUG
  script:
    # A merge request starts from a copy of the default branch's history.
    - mkdir -p .assay-default/runs
    - if [ ! -d "$KEPT" ]; then cp -pR .assay-default "$KEPT"; fi
    - assay tests record reports/*.xml --history "$KEPT/runs"
    - find "$KEPT/runs" -type f -mtime +21 -delete && find "$KEPT/runs" -type d -empty -delete
    - assay tests quarantine "$KEPT/runs" --markdown quarantine.md || true # A dry run.
    - if [ "$KEPT" = .assay-default ]; then save=--save-baseline=$KEPT/baseline.json; fi
    - >-
      assay tests analyze "$KEPT/runs" ${save:-}
      --baseline .assay-default/baseline.json --allow-missing-baseline
      --markdown tests.md --html flaky-tests.html || [ "$OBSERVE_ONLY" = true ]
  artifacts:
    when: always
    expose_as: Flaky tests
    paths: [flaky-tests.html, tests.md, quarantine.md]

# Only this job writes the shared history and the baseline.
verdicts:
  extends: .verdicts
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
      when: always
  variables:
    KEPT: .assay-default
  cache:
    - {key: assay-tests, paths: [.assay-default], when: always}

merge-request-verdicts:
  extends: .verdicts
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
      when: always
  variables:
    KEPT: .assay-branch
  cache:
    - {key: assay-tests, paths: [.assay-default], policy: pull}
    - {key: assay-tests-$CI_MERGE_REQUEST_IID, paths: [.assay-branch], when: always}
