# What `cpack` makes: the Debian packages assay and assay-dev, and a tarball of the program.
set(CPACK_GENERATOR DEB TGZ)
set(CPACK_SOURCE_GENERATOR "")
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The assay authors" CACHE STRING "The packages' maintainer")
# The Action looks for this name.
string(TOLOWER "assay-${PROJECT_VERSION}-${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR}"
  CPACK_PACKAGE_FILE_NAME)
set(CPACK_INSTALL_DEFAULT_DIRECTORY_PERMISSIONS
  OWNER_READ OWNER_WRITE OWNER_EXECUTE GROUP_READ GROUP_EXECUTE WORLD_READ WORLD_EXECUTE)
set(CPACK_PROJECT_CONFIG_FILE "${CMAKE_CURRENT_LIST_DIR}/package_kind.cmake")

set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_NAME assay)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_RECOMMENDS "ca-certificates, git")
set(CPACK_DEBIAN_PROGRAM_DESCRIPTION
"assay runs classifiers over labelled cases, and reports accuracy, precision,
recall, F1, confusion and calibration, with error bars. It compares and gates
runs in CI, and finds flaky jobs and tests.")

set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME assay-dev)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_SECTION libdevel)
string(JOIN ", " CPACK_DEBIAN_LIBRARY_PACKAGE_DEPENDS "assay (= ${PROJECT_VERSION})"
  libarchive-dev "libcurl4-openssl-dev | libcurl-dev" libexpat1-dev libfmt-dev libpugixml-dev
  nlohmann-json3-dev libre2-dev
  libsimdjson-dev libsqlite3-dev libssl-dev libtomlplusplus-dev libutf8proc-dev zlib1g-dev
  "pkgconf | pkg-config")
set(CPACK_DEBIAN_LIBRARY_DESCRIPTION
"The headers, static libraries and CMake package with which a C++ program adds
a classifier of its own to assay's command line.")

include(CPack)
