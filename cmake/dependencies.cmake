# scripts/packages.txt lists the Debian packages that provide these.

# Headers alone. Link them as $<BUILD_INTERFACE:...>, so that an installed assay does not need them.
find_package(Boost 1.74 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(Eigen3 3.4 REQUIRED NO_MODULE)

# What a program that uses assay links with. The installed package looks for the same lists.
set(ASSAY_LINKED_PACKAGES
  CURL EXPAT fmt LibArchive nlohmann_json OpenSSL pugixml simdjson SQLite3 Threads tomlplusplus
  ZLIB)
set(ASSAY_LINKED_MODULES re2 libutf8proc)

foreach(package IN LISTS ASSAY_LINKED_PACKAGES ITEMS PkgConfig)
  find_package(${package} REQUIRED)
endforeach()
foreach(module IN LISTS ASSAY_LINKED_MODULES)
  string(REGEX REPLACE "^lib" "" name ${module})
  pkg_check_modules(${name} REQUIRED IMPORTED_TARGET ${module})
endforeach()
