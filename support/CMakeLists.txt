assay_library(support)
target_compile_definitions(assay_support PRIVATE ASSAY_VERSION="${PROJECT_VERSION}")
target_link_libraries(assay_support
  PUBLIC fmt::fmt $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> Threads::Threads
  PRIVATE $<BUILD_INTERFACE:Boost::headers> CURL::libcurl SQLite::SQLite3 $<BUILD_INTERFACE:Eigen3::Eigen>
          OpenSSL::Crypto PkgConfig::re2 PkgConfig::utf8proc simdjson::simdjson
          tomlplusplus::tomlplusplus ZLIB::ZLIB)

# Only these files may use such instructions; kernels.cpp asks the processor before calling them.
function(assay_kernel_options file)
  set_source_files_properties(numerics/kernels/${file} PROPERTIES
    COMPILE_OPTIONS "${ARGN}" SKIP_PRECOMPILE_HEADERS ON)
endfunction()
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64")
  assay_kernel_options(avx2.cpp -mavx2 -mfma)
  assay_kernel_options(avx512.cpp -mfma -mavx512bw -mavx512dq -mavx512vl -mavx512vnni)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  assay_kernel_options(neon_dot.cpp -march=armv8.2-a+dotprod)
endif()
