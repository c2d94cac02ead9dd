assay_library(flaky)
assay_embed(assay_flaky flaky_data "${CMAKE_CURRENT_SOURCE_DIR}/data" *)
target_link_libraries(assay_flaky
  PUBLIC assay::harness
  PRIVATE PkgConfig::re2 $<BUILD_INTERFACE:Boost::headers> PkgConfig::utf8proc pugixml::pugixml)
