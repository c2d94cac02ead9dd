# The wheel is installed outside the checkout, as a user's is.
set(cache "$ENV{XDG_CACHE_HOME}")
if(NOT cache)
  set(cache "$ENV{HOME}/.cache")
endif()
string(SHA1 of_this_build "${PROJECT_BINARY_DIR}")
set(environment "${cache}/assay-tests/${of_this_build}")

add_test(NAME Python.Wheel
  COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/install" "${PROJECT_BINARY_DIR}" "${environment}")
set_tests_properties(Python.Wheel PROPERTIES FIXTURES_SETUP wheel TIMEOUT 1500
  ENVIRONMENT "PYTHON=${ASSAY_TEST_PYTHON}")

file(GLOB scripts CONFIGURE_DEPENDS *_test.py)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  add_test(NAME Python.${name} COMMAND "${environment}/bin/python" -B -m pytest -q "${script}")
  set_tests_properties(Python.${name} PROPERTIES FIXTURES_REQUIRED wheel TIMEOUT 1500
    ENVIRONMENT "ASSAY_TEST_PROGRAM=$<TARGET_FILE:assay>;ASSAY_TEST_BUILD=${PROJECT_BINARY_DIR}")
endforeach()
# Both get transformers into one folder.
set_tests_properties(Python.pipelines_test PROPERTIES RESOURCE_LOCK transformers)
