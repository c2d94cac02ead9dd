# Copy to .gitlab-ci.yml. The corpus and the classifiers are those of assay.toml.
#
# Merge requests read the default branch's cache, so turn off "Use separate caches for protected
# branches" in Settings > CI/CD > General pipelines. Until then they fail for want of a baseline.
.assay:
  image: registry.example.com/assay # See assay's Dockerfile.
  variables:
    GATE_FLAGS: ''
  script:
    - if [ "$CI_PIPELINE_SOURCE" = schedule ]; then export ASSAY_NO_CACHE=true; fi
    - assay eval --out runs
    - assay report runs --format html -o report.html # --no-text leaves out the cases' text.
    - assay gate runs --baseline history --markdown gate.md --junit gate.xml $GATE_FLAGS
    - mkdir -p history && cp -R runs/. history
  cache:
    key: assay-history
    paths: [history]
    policy: pull
  artifacts:
    when: always
    paths: [gate.md, report.html, runs]
    reports:
      junit: gate.xml

gate:
  extends: .assay
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"

# Only this job writes the cache, and only when it passes.
baseline:
  extends: .assay
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  resource_group: assay-history
  variables:
    GATE_FLAGS: --allow-missing-baseline
  cache:
    policy: pull-push
    when: on_success
