assay_library(cli)
assay_embed(assay_cli cli_data "${CMAKE_CURRENT_SOURCE_DIR}/data" *)
target_link_libraries(assay_cli
  PUBLIC assay::harness
  PRIVATE PkgConfig::re2 $<BUILD_INTERFACE:CLI11::CLI11>)
if(ASSAY_FLAKY)
  target_link_libraries(assay_cli PUBLIC assay::flaky)
  set_source_files_properties(commands.cpp PROPERTIES COMPILE_DEFINITIONS ASSAY_FLAKY)
endif()

add_executable(assay main.cpp)
assay_compile_options(assay)
target_link_libraries(assay PRIVATE assay::cli)
set_target_properties(assay PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
