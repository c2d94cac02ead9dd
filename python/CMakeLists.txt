# The extension module of the wheel. scikit-build-core builds it; see pyproject.toml.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module ${SKBUILD_SABI_COMPONENT})
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS engine/*.cpp)
nanobind_add_module(_engine STABLE_ABI NOMINSIZE NB_SUPPRESS_WARNINGS ${sources})
assay_compile_options(_engine)
assay_join_sources(_engine)
target_link_libraries(_engine PRIVATE assay::cli PkgConfig::utf8proc)
# Another module of the process may hold its own copy of a library that is compiled into this one.
target_link_options(_engine PRIVATE LINKER:--exclude-libs,ALL LINKER:--disable-new-dtags)
set_target_properties(_engine PROPERTIES INSTALL_RPATH "$ORIGIN/lib")
install(TARGETS _engine LIBRARY DESTINATION assay)

if(ASSAY_BUILT)
  # auditwheel adds Arrow's own libraries, under names that pyarrow's cannot be taken for.
  install(FILES "${ASSAY_BUILT}/assay.lib/libassay_arrow.so" DESTINATION assay/lib OPTIONAL)
  set(licences "${SKBUILD_METADATA_DIR}/licenses")
  file(GLOB of_arrow "${ASSAY_BUILT}/arrow-*/*.dist-info/licenses/*")
  file(GLOB of_nanobind "${nanobind_DIR}/../../nanobind-*.dist-info/licenses/*")
  install(FILES ${of_arrow} DESTINATION "${licences}/apache-arrow")
  install(FILES ${of_nanobind} DESTINATION "${licences}/nanobind")
  install(CODE "set(licences [[${licences}]])
    include([[${PROJECT_SOURCE_DIR}/cmake/licences.cmake]])
    file(GET_RUNTIME_DEPENDENCIES MODULES [[$<TARGET_FILE:_engine>]] RESOLVED_DEPENDENCIES_VAR found
      PRE_EXCLUDE_REGEXES ^ld-linux [[^lib(c|m|gcc_s|stdc..)\\.so]])
    add_licences_of(\${found})")
elseif(ASSAY_ARROW)
  add_dependencies(_engine assay_arrow)
  install(TARGETS assay_arrow DESTINATION assay/lib)
  install(FILES ${ASSAY_ARROW_LIBRARIES} DESTINATION assay/lib)
endif()
