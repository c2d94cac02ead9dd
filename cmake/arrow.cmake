# Makes the module that reads and writes Parquet and Arrow, in assay.lib/ beside the program. It
# links with Apache Arrow's own build, from pyarrow's wheel, since Debian 12 has none.
set(ASSAY_ARROW_VERSION 27.0.0)
set(ASSAY_ARROW_WHEEL "" CACHE FILEPATH "A wheel of pyarrow, in place of the one that pip gets")
set(arrow "${PROJECT_BINARY_DIR}/arrow-${ASSAY_ARROW_VERSION}")
set(ASSAY_MODULE_DIR "${PROJECT_BINARY_DIR}/assay.lib")

if(NOT EXISTS "${arrow}/unpacked")
  set(wheel "${ASSAY_ARROW_WHEEL}")
  if(NOT wheel)
    # The libraries are the same for every version of Python.
    execute_process(COMMAND python3 -m pip download --quiet --disable-pip-version-check --no-deps
      --only-binary :all: --python-version 3.12 --platform manylinux_2_28_${CMAKE_SYSTEM_PROCESSOR}
      --dest "${arrow}" pyarrow==${ASSAY_ARROW_VERSION})
    file(GLOB wheel "${arrow}/*.whl")
  endif()
  if(NOT wheel)
    message(FATAL_ERROR "pip could not get Apache Arrow. Name a wheel of pyarrow with "
      "ASSAY_ARROW_WHEEL, or do without Parquet: ASSAY_ARROW=OFF.")
  endif()
  file(ARCHIVE_EXTRACT INPUT "${wheel}" DESTINATION "${arrow}"
    PATTERNS pyarrow/include "pyarrow/libarrow.so.*" "pyarrow/libparquet.so.*" "*/licenses")
  file(GLOB libraries "${arrow}/pyarrow/lib*.so.*")
  file(COPY ${libraries} DESTINATION "${ASSAY_MODULE_DIR}")
  file(TOUCH "${arrow}/unpacked")
endif()
file(GLOB ASSAY_ARROW_LIBRARIES "${ASSAY_MODULE_DIR}/lib*.so.*")
file(GLOB ASSAY_ARROW_LICENCES "${arrow}/*.dist-info/licenses/*")

file(GLOB sources CONFIGURE_DEPENDS corpus/arrow/*.cpp)
add_library(assay_arrow MODULE ${sources})
assay_compile_options(assay_arrow)
assay_join_sources(assay_arrow)
target_include_directories(assay_arrow PRIVATE "${PROJECT_SOURCE_DIR}")
target_include_directories(assay_arrow SYSTEM PRIVATE "${arrow}/pyarrow/include")
target_link_libraries(assay_arrow PRIVATE ${ASSAY_ARROW_LIBRARIES} nlohmann_json::nlohmann_json)
set_target_properties(assay_arrow PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${ASSAY_MODULE_DIR}"
  CXX_VISIBILITY_PRESET hidden INSTALL_RPATH "$ORIGIN" BUILD_WITH_INSTALL_RPATH ON)
add_dependencies(assay assay_arrow)

# Programs that link with assay find the module too.
target_link_options(assay_public INTERFACE "LINKER:--disable-new-dtags"
  "LINKER:-rpath,$<BUILD_INTERFACE:${ASSAY_MODULE_DIR}>$<INSTALL_INTERFACE:$<INSTALL_PREFIX>/lib/assay>")
