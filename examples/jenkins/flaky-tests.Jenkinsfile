// For a multibranch pipeline, with the Docker Pipeline, Copy Artifact and JUnit plugins.
// Runs pytest in two lanes, and judges each test by its history. A branch carries its history from
// build to build, starting from main's. The baseline is always main's.
pipeline {
  agent { docker { image 'registry.example.com/tests' } } // With assay (see assay's Dockerfile) and pytest.
  options {
    copyArtifactPermission('*')
    disableConcurrentBuilds()
  }
  parameters {
    booleanParam(name: 'OBSERVE_ONLY', description: 'Report a new regression without failing for it')
  }
  // A flake shows when one commit runs again.
  triggers { cron(env.BRANCH_NAME == 'main' ? 'H 4 * * *' : '') }
  stages {
    stage('Fetch the history') {
      steps {
        sh 'rm -rf reports .assay-* history.tgz tests.md quarantine.md flaky-tests.html'
        copyArtifacts projectName: 'main', selector: lastWithArtifacts(), optional: true,
                      filter: 'history.tgz', target: '.assay-default'
        copyArtifacts projectName: env.JOB_NAME, selector: lastWithArtifacts(), optional: true,
                      filter: 'history.tgz', target: '.assay-branch'
      }
    }
    stage('Blocking lane') {
      steps {
        catchError(buildResult: 'FAILURE', stageResult: 'FAILURE', catchInterruptions: false) {
          sh 'pytest -m "not quarantined" --junitxml reports/blocking.xml'
        }
      }
    }
    // Quarantined tests must keep running to earn their release. Status 5 means that there is none.
    stage('Non-blocking lane') {
      steps {
        catchError(buildResult: 'SUCCESS', stageResult: 'UNSTABLE', catchInterruptions: false) {
          sh 'pytest -m quarantined --junitxml reports/quarantined.xml || [ $? = 5 ]'
        }
      }
    }
    stage('Verdicts') {
      steps {
        sh '''
          mkdir -p .assay-default .assay-branch
          if [ -f .assay-default/history.tgz ]; then
            tar -xzf .assay-default/history.tgz -C .assay-default
            cp -n .assay-default/history.tgz .assay-branch || true
          fi
          if [ -f .assay-branch/history.tgz ]; then tar -xzf .assay-branch/history.tgz -C .assay-branch; fi

          trap 'tar -czf history.tgz --exclude history.tgz -C .assay-branch .' EXIT
          assay tests record reports/*.xml --history .assay-branch/runs
          find .assay-branch/runs -type f -mtime +21 -delete
          find .assay-branch/runs -type d -empty -delete
          assay tests quarantine .assay-branch/runs --markdown quarantine.md || true # A dry run.
          if [ "${BRANCH_NAME:-main}" = main ]; then save=--save-baseline=.assay-branch/baseline.json; fi
          assay tests analyze .assay-branch/runs ${save:-} \
            --baseline .assay-default/baseline.json --allow-missing-baseline \
            --markdown tests.md --html flaky-tests.html || [ "$OBSERVE_ONLY" = true ]
        '''
      }
    }
  }
  post {
    always {
      archiveArtifacts artifacts: 'history.tgz, tests.md, quarantine.md, flaky-tests.html',
                       allowEmptyArchive: true
      // The lanes have set the build's result already.
      junit testResults: 'reports/*.xml', allowEmptyResults: true, skipMarkingBuildUnstable: true
    }
  }
}
