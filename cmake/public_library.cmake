# assay::assay, which other projects link with, and its header <assay/assay.h>.

# These are installed, with all that they include. docs/library.md says what of it is promised.
set(ASSAY_PUBLIC_HEADERS cli/command_line.h harness/api.h)
set(ASSAY_INCLUDE_DIR "${PROJECT_BINARY_DIR}/include")

# The copies include each other by "assay/...", so that they never meet a project's own support/.
set(unread ${ASSAY_PUBLIC_HEADERS})
while(unread)
  list(POP_FRONT unread header)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${header}")
  file(READ "${PROJECT_SOURCE_DIR}/${header}" text)
  string(REGEX MATCHALL "#include \"[^\"]+" included "${text}")
  list(TRANSFORM included REPLACE "#include \"" "")
  list(REMOVE_ITEM included ${ASSAY_PUBLIC_HEADERS})
  list(APPEND ASSAY_PUBLIC_HEADERS ${included})
  list(APPEND unread ${included})
  string(REPLACE "#include \"" "#include \"assay/" text "${text}")
  file(CONFIGURE OUTPUT "${ASSAY_INCLUDE_DIR}/assay/${header}" CONTENT "@text@" @ONLY)
endwhile()
file(CONFIGURE OUTPUT "${ASSAY_INCLUDE_DIR}/assay/assay.h" CONTENT [[
#pragma once

#include "assay/classifiers/registry.h"
#include "assay/cli/command_line.h"
]])

add_library(assay_public INTERFACE)
add_library(assay::assay ALIAS assay_public)
target_include_directories(assay_public INTERFACE "$<BUILD_INTERFACE:${ASSAY_INCLUDE_DIR}>")
target_compile_features(assay_public INTERFACE cxx_std_20)
target_link_libraries(assay_public INTERFACE $<LINK_ONLY:assay::cli> nlohmann_json::nlohmann_json)
