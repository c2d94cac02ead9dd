find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET cpp-httplib)
include(GoogleTest)

# Tests are built without optimisation: the code under test has it, and they compile twice as fast.
function(assay_test_options target)
  assay_compile_options(${target})
  target_compile_options(${target} PRIVATE -O0)
endfunction()

file(GLOB kit_sources CONFIGURE_DEPENDS kit/*.cpp)
add_library(test_kit STATIC ${kit_sources})
assay_test_options(test_kit)
assay_join_sources(test_kit)
target_link_libraries(test_kit PUBLIC assay::support GTest::gmock rapidcheck
  PRIVATE PkgConfig::httplib)
target_compile_definitions(test_kit PRIVATE
  ASSAY_PROGRAM="$<TARGET_FILE:assay>" ASSAY_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
  ASSAY_MODEL_CACHE="${PROJECT_BINARY_DIR}/test-models")

add_custom_target(assay_tests)
foreach(library support corpus classifiers harness)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${library}/*_test.cpp)
  add_executable(${library}_tests ${sources})
  assay_test_options(${library}_tests)
  assay_join_sources(${library}_tests)
  target_precompile_headers(${library}_tests PRIVATE ${ASSAY_PRECOMPILED} <gmock/gmock.h>
    <nlohmann/json.hpp>)
  target_link_libraries(${library}_tests PRIVATE assay::${library} test_kit GTest::gmock_main)
  gtest_discover_tests(${library}_tests DISCOVERY_MODE PRE_TEST
    PROPERTIES TIMEOUT 300 ENVIRONMENT "RC_PARAMS=seed=1")
  add_dependencies(assay_tests ${library}_tests)
endforeach()
add_dependencies(harness_tests assay)

add_executable(assay_simulation simulation/simulation.cpp)
assay_compile_options(assay_simulation)
target_link_libraries(assay_simulation PRIVATE assay::harness)
set_target_properties(assay_simulation PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
add_dependencies(assay_tests assay_simulation)
add_test(NAME Simulation.IntervalsCoverAndTheGateRarelyCriesWolf COMMAND assay_simulation 100)

foreach(part CommittedCorpus Reading Staging)
  add_test(NAME Recipes.${part} COMMAND tests/recipes/check-recipes ${part}
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  set_tests_properties(Recipes.${part} PROPERTIES
    ENVIRONMENT "ASSAY_TEST_PROGRAM=$<TARGET_FILE:assay>")
endforeach()

# The system's Python, since that is the one that python3-yaml serves.
find_program(ASSAY_TEST_PYTHON python3 HINTS /usr/bin REQUIRED)
function(assay_action_tests script)
  foreach(part ${ARGN})
    add_test(NAME Action.${part} COMMAND "${ASSAY_TEST_PYTHON}" -B tests/action/${script} ${part}
      WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
    set_tests_properties(Action.${part} PROPERTIES TIMEOUT 300
      ENVIRONMENT "ASSAY_TEST_PROGRAM=$<TARGET_FILE:assay>")
  endforeach()
endfunction()
assay_action_tests(action_test.py Baseline Comment Inputs Evaluation)
assay_action_tests(flaky_test.py Digest KnownFlakes)
assay_action_tests(junit_test.py TestHistory TestReport TestExamples)

foreach(part Pytest Playwright Release Publishing)
  add_test(NAME Quarantine.${part}
    COMMAND "${ASSAY_TEST_PYTHON}" -B tests/quarantine/quarantine_test.py ${part}
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  set_tests_properties(Quarantine.${part} PROPERTIES TIMEOUT 300
    ENVIRONMENT "ASSAY_TEST_PROGRAM=$<TARGET_FILE:assay>")
endforeach()

function(assay_browser_tests script)
  foreach(part ${ARGN})
    add_test(NAME Browser.${part}
      COMMAND "${ASSAY_TEST_PYTHON}" -B tests/browser/${script} --verbose ${part}
      WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
    set_tests_properties(Browser.${part} PROPERTIES TIMEOUT 300
      SKIP_REGULAR_EXPRESSION "no Chromium or Chrome"
      ENVIRONMENT "ASSAY_TEST_PROGRAM=$<TARGET_FILE:assay>")
  endforeach()
endfunction()
assay_browser_tests(chromium_test.py Driver)
assay_browser_tests(report_test.py Figures Exploring Saving)
assay_browser_tests(report_content_test.py UsersText OtherRuns)
assay_browser_tests(jobs_test.py FlakyJobs)
assay_browser_tests(dashboard_test.py Dashboard)

foreach(script logs sklearn)
  add_test(NAME OtherTools.${script}
    COMMAND "${ASSAY_TEST_PYTHON}" -B tests/other_tools/${script}_test.py
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  set_tests_properties(OtherTools.${script} PROPERTIES TIMEOUT 300
    ENVIRONMENT "ASSAY_TEST_PROGRAM=$<TARGET_FILE:assay>")
endforeach()

foreach(part Commands References)
  add_test(NAME Docs.${part} COMMAND "${ASSAY_TEST_PYTHON}" -B tests/docs/docs_test.py -v ${part}
    WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
  set_tests_properties(Docs.${part} PROPERTIES TIMEOUT 300 SKIP_REGULAR_EXPRESSION "OK .skipped"
    ENVIRONMENT "ASSAY_TEST_PROGRAM=$<TARGET_FILE:assay>")
endforeach()

add_subdirectory(robustness)
