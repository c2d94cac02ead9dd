# Without the sanitizers, whose runtime could not be preloaded this way.
add_library(assay_faults MODULE faults.cpp)
target_compile_options(assay_faults PRIVATE -Wall -Wextra -U_FORTIFY_SOURCE)
target_link_libraries(assay_faults PRIVATE ${CMAKE_DL_LIBS})
add_dependencies(assay_tests assay_faults)

function(assay_robustness_tests script)
  foreach(part ${ARGN})
    add_test(NAME Robustness.${part} COMMAND "${ASSAY_TEST_PYTHON}" -B ${script} ${part}
      WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
    set_tests_properties(Robustness.${part} PROPERTIES TIMEOUT 1500 ENVIRONMENT
      "ASSAY_TEST_PROGRAM=$<TARGET_FILE:assay>;ASSAY_TEST_FAULTS=$<TARGET_FILE:assay_faults>")
  endforeach()
endfunction()
assay_robustness_tests(faults_test.py Runs Files Flaky)
assay_robustness_tests(surroundings_test.py Streams Permissions Locales)
