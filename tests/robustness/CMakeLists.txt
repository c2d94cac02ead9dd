# Without the sanitizers, whose runtime could not be preloaded this way.
add_library(assay_faults MODULE faults.cpp)
target_compile_options(assay_faults PRIVATE -Wall -Wextra -U_FORTIFY_SOURCE)
target_link_libraries(assay_faults PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(assay_tests assay_faults)

set(script_environment "ASSAY_TEST_FAULTS=$<TARGET_FILE:assay_faults>")
assay_script_tests(Robustness robustness/faults_test.py Runs Files)
if(ASSAY_FLAKY)
  assay_script_tests(Robustness robustness/faults_test.py Flaky)
endif()
assay_script_tests(Robustness robustness/surroundings_test.py Streams Permissions Locales)
