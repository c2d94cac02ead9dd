# assay::assay, which other projects link with, and its header <assay/assay.h>.

# Each of these is a promise to those projects. They may include only each other.
set(ASSAY_PUBLIC_HEADERS
  classifiers/classifier.h classifiers/registry.h classifiers/spec.h classifiers/verdict.h
  corpus/case.h corpus/task.h
  cli/command_line.h
  support/io/descriptor.h support/error.h support/io/files.h support/limits.h support/progress.h)
set(ASSAY_INCLUDE_DIR "${PROJECT_BINARY_DIR}/include")

# The copies include each other by "assay/...", so that they never meet a project's own support/.
foreach(header IN LISTS ASSAY_PUBLIC_HEADERS)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${header}")
  file(READ "${PROJECT_SOURCE_DIR}/${header}" text)
  string(REPLACE "#include \"" "#include \"assay/" text "${text}")
  file(CONFIGURE OUTPUT "${ASSAY_INCLUDE_DIR}/assay/${header}" CONTENT "@text@" @ONLY)
endforeach()
file(CONFIGURE OUTPUT "${ASSAY_INCLUDE_DIR}/assay/assay.h" CONTENT [[
#pragma once

#include "assay/classifiers/registry.h"
#include "assay/cli/command_line.h"
]])

add_library(assay_public INTERFACE)
add_library(assay::assay ALIAS assay_public)
target_include_directories(assay_public INTERFACE "$<BUILD_INTERFACE:${ASSAY_INCLUDE_DIR}>")
target_compile_features(assay_public INTERFACE cxx_std_20)
target_link_libraries(assay_public INTERFACE $<LINK_ONLY:assay::cli>)
