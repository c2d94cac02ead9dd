assay_library(classifiers)
assay_embed(assay_classifiers classifier_data "${CMAKE_CURRENT_SOURCE_DIR}/data" *)
target_link_libraries(assay_classifiers
  PUBLIC assay::corpus
  PRIVATE $<BUILD_INTERFACE:Eigen3::Eigen> OpenSSL::Crypto PkgConfig::re2
          PkgConfig::utf8proc simdjson::simdjson)
