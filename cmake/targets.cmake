function(assay_compile_options target)
  # Options travel in structs filled by designated initialisers, which leave most fields out.
  # Without contraction, a figure is the same on processors with and without fused multiply-add.
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wpedantic -Wshadow -Wno-missing-field-initializers -ffp-contract=off)
  if(ASSAY_WERROR)
    target_compile_options(${target} PRIVATE -Werror)
  endif()
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # GCC 12 raises these inside std::string and std::optional, wrongly.
    target_compile_options(${target} PRIVATE -Wno-restrict -Wno-maybe-uninitialized)
  endif()
  if(ASSAY_SANITIZE)
    target_compile_options(${target} PRIVATE
      -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
    target_link_options(${target} PUBLIC -fsanitize=address,undefined)
  endif()
endfunction()

# Nearly every source reads these, and parsing them is a third of a cold build.
set(ASSAY_PRECOMPILED <algorithm> <chrono> <filesystem> <functional> <map> <memory> <optional>
  <span> <string> <unordered_map> <vector>)

# Makes assay::NAME from every source below the current folder, so that a new file needs no entry.
function(assay_library name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  list(FILTER sources EXCLUDE REGEX "/corpus/(recipes|arrow)/|/cli/main\\.cpp$")
  if(NOT ASSAY_FLAKY)
    list(FILTER sources EXCLUDE REGEX "/cli/flaky/[^/]*$")
  endif()
  add_library(assay_${name} STATIC ${sources})
  add_library(assay::${name} ALIAS assay_${name})
  target_include_directories(assay_${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_compile_features(assay_${name} PUBLIC cxx_std_20)
  assay_compile_options(assay_${name})
  # The program and the Python module are linked from the same objects.
  set_target_properties(assay_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON)
  target_compile_options(assay_${name} PRIVATE -fno-semantic-interposition)
  assay_join_sources(assay_${name})
  target_precompile_headers(assay_${name} PRIVATE ${ASSAY_PRECOMPILED})
endfunction()
