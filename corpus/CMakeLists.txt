assay_library(corpus)
assay_embed(assay_corpus corpus_data "${CMAKE_CURRENT_SOURCE_DIR}/data" *)
target_link_libraries(assay_corpus
  PUBLIC assay::support
  PRIVATE ${CMAKE_DL_LIBS} EXPAT::EXPAT LibArchive::LibArchive PkgConfig::re2 simdjson::simdjson)
