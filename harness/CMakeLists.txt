assay_library(harness)
assay_embed(assay_harness harness_data "${CMAKE_CURRENT_SOURCE_DIR}/data" *)
target_link_libraries(assay_harness
  PUBLIC assay::classifiers
  PRIVATE PkgConfig::re2 $<BUILD_INTERFACE:Boost::headers> PkgConfig::utf8proc pugixml::pugixml
          simdjson::simdjson)
