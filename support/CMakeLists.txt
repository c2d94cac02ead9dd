assay_library(support)
target_compile_definitions(assay_support PRIVATE ASSAY_VERSION="${PROJECT_VERSION}")
target_link_libraries(assay_support
  PUBLIC fmt::fmt $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> Threads::Threads
  PRIVATE $<BUILD_INTERFACE:Boost::headers> CURL::libcurl SQLite::SQLite3 $<BUILD_INTERFACE:Eigen3::Eigen>
          OpenSSL::Crypto PkgConfig::re2 PkgConfig::utf8proc simdjson::simdjson
          tomlplusplus::tomlplusplus ZLIB::ZLIB)

# Only this file may use AVX2; numerics/kernels/kernels.cpp asks the processor before calling it.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64")
  set_source_files_properties(numerics/kernels/avx2.cpp PROPERTIES
    COMPILE_OPTIONS "-mavx2;-mfma" SKIP_PRECOMPILE_HEADERS ON)
endif()
