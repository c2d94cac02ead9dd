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
foreach(library IN LISTS ASSAY_LIBRARIES)
  if(library STREQUAL cli)
    continue() # The others drive it through the real program.
  endif()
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
add_dependencies(assay_tests assay)

file(GLOB sources CONFIGURE_DEPENDS simulation/*.cpp)
add_executable(assay_simulation ${sources})
assay_join_sources(assay_simulation)
assay_compile_options(assay_simulation)
target_link_libraries(assay_simulation PRIVATE assay::harness)
set_target_properties(assay_simulation PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
add_dependencies(assay_tests assay_simulation)
add_test(NAME Simulation.IntervalsCover COMMAND assay_simulation intervals 100)
add_test(NAME Simulation.EveryKindCovers COMMAND assay_simulation kinds 100)
add_test(NAME Simulation.CellsCover COMMAND assay_simulation draws 100)
add_test(NAME Simulation.VerdictsKeepTheirPromises COMMAND assay_simulation verdicts 100)

# The system's Python, since that is the one that Debian's python3-* packages serve.
find_program(ASSAY_TEST_PYTHON python3 HINTS /usr/bin REQUIRED)

# Makes the test GROUP.CLASS of each named class in a Python script that drives the program.
function(assay_script_tests group script)
  foreach(class ${ARGN})
    add_test(NAME ${group}.${class} COMMAND "${ASSAY_TEST_PYTHON}" -B tests/${script} -v ${class}
      WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}")
    set(environment "ASSAY_TEST_PROGRAM=$<TARGET_FILE:assay>" "ASSAY_TEST_BUILD=${PROJECT_BINARY_DIR}"
      PYTHONPATH=tests/schemas:tests/other_tools:tests/kinds "ASSAY_FLAKY=${ASSAY_FLAKY}" ${script_environment})
    set_tests_properties(${group}.${class} PROPERTIES TIMEOUT 1500 ENVIRONMENT "${environment}"
      SKIP_REGULAR_EXPRESSION "\nOK .skipped")
  endforeach()
endfunction()

assay_script_tests(Action action/action_test.py Baseline Comment Monitor Inputs Evaluation)
assay_script_tests(Browser browser/chromium_test.py Driver)
assay_script_tests(Browser browser/report_test.py Figures Exploring Saving)
assay_script_tests(Browser browser/report_content_test.py UsersText OtherRuns)
assay_script_tests(Browser browser/suite_test.py Suite)
assay_script_tests(Browser browser/kinds_test.py Kinds)
assay_script_tests(Browser browser/production_test.py Production)
assay_script_tests(Inputs inputs/binary_test.py Workbooks)
if(ASSAY_ARROW)
  assay_script_tests(Inputs inputs/binary_test.py Arrow Hub)
endif()
assay_script_tests(Inputs inputs/text_test.py Samples Forms Labels Scores Logs)
assay_script_tests(Kinds kinds/agreement_test.py Forms Figures Runs)
assay_script_tests(Kinds kinds/classifying_test.py Sets Scales)
assay_script_tests(Kinds kinds/figures_test.py Sklearn Judging)
assay_script_tests(Kinds kinds/reading_test.py Corpora Predictions)
assay_script_tests(OtherTools other_tools/logs_test.py Inspect Promptfoo)
assay_script_tests(OtherTools other_tools/sklearn_test.py Tables Linear Examples)
assay_script_tests(OtherTools other_tools/transformers_test.py Transformers)
set_tests_properties(OtherTools.Transformers PROPERTIES RESOURCE_LOCK transformers)
assay_script_tests(Prompts prompts/providers_test.py Conversations Faults)
assay_script_tests(Prompts prompts/weaknesses_test.py Mistakes Perturbations)
assay_script_tests(Monitor prompts/monitor_test.py Drift Labels Published)
assay_script_tests(Recipes recipes/check-recipes CommittedCorpus Reading Staging)
assay_script_tests(Schemas schemas/schemas_test.py Published Evaluations)
assay_script_tests(Suites suites/evaluating_test.py Corpora Draws Stopping Shards Records)
assay_script_tests(Suites suites/judging_test.py Gate History)
assay_script_tests(Suites suites/tables_test.py Files Ranks Reports Published)
assay_script_tests(Upkeep upkeep/upkeep_test.py Doctor Cache)

# The docs, the manual and the packages are those of the whole program.
if(ASSAY_FLAKY)
  assay_script_tests(Action action/flaky_test.py Digest KnownFlakes)
  assay_script_tests(Action action/junit_test.py TestHistory TestReport TestExamples)
  assay_script_tests(Action action/release_test.py Release)
  assay_script_tests(Browser browser/jobs_test.py FlakyJobs)
  assay_script_tests(Browser browser/dashboard_test.py Dashboard)
  assay_script_tests(Docs docs/docs_test.py Commands Guide References)
  assay_script_tests(Install install/reference_test.py Reference)
  assay_script_tests(Quarantine quarantine/quarantine_test.py Pytest Playwright Release Publishing)
  assay_script_tests(Schemas schemas/schemas_test.py Flakes)
  foreach(split train test)
    add_test(NAME ClusterQuality.${split} WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
      COMMAND "${ASSAY_TEST_PYTHON}" -B scripts/cluster-quality.py $<TARGET_FILE:assay> ${split})
  endforeach()
endif()

add_test(NAME RealLogs.ExcerptsHoldTheMarkedLines WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  COMMAND "${ASSAY_TEST_PYTHON}" -B scripts/real-logs.py $<TARGET_FILE:assay> --excerpts)
set_tests_properties(RealLogs.ExcerptsHoldTheMarkedLines PROPERTIES SKIP_RETURN_CODE 77)

# Nobody installs a sanitized build, and a program that links with one needs its flags.
if(ASSAY_FLAKY AND CMAKE_BUILD_TYPE STREQUAL Release)
  assay_script_tests(Install install/install_test.py Library Packages)
  add_subdirectory(python)
endif()

# Never built here: it gives clang-tidy the example's flags.
add_library(own_classifier OBJECT EXCLUDE_FROM_ALL ../examples/own-classifier/main.cpp
  ../examples/own-classifier/in_memory.cpp)
target_link_libraries(own_classifier PRIVATE assay::assay)

add_subdirectory(robustness)
