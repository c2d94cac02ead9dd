assay_library(harness)
assay_embed(assay_harness harness_data "${CMAKE_CURRENT_SOURCE_DIR}/data" *)
target_link_libraries(assay_harness
  PUBLIC assay::classifiers
  PRIVATE PkgConfig::re2 $<BUILD_INTERFACE:Boost::headers> $<BUILD_INTERFACE:CLI11::CLI11>
          PkgConfig::utf8proc pugixml::pugixml simdjson::simdjson)

add_executable(assay cli/main.cpp)
assay_compile_options(assay)
target_link_libraries(assay PRIVATE assay::harness)
set_target_properties(assay PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
