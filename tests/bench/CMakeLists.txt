find_package(benchmark REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(assay_bench ${sources})
if(ASSAY_FLAKY)
  file(GLOB sources CONFIGURE_DEPENDS flaky/*.cpp)
  target_sources(assay_bench PRIVATE ${sources})
endif()
assay_compile_options(assay_bench)
assay_join_sources(assay_bench)
target_link_libraries(assay_bench PRIVATE assay::cli test_kit benchmark::benchmark_main)
add_dependencies(assay_bench assay)
set_target_properties(assay_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")

# Eigen chooses its instructions when it is compiled, so it gets this processor's.
add_executable(products_bench EXCLUDE_FROM_ALL peers/products.cpp)
target_compile_options(products_bench PRIVATE -O3 -march=native)
target_link_libraries(products_bench PRIVATE assay::support Eigen3::Eigen dnnl openblas)
set_target_properties(products_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
