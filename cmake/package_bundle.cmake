# Adds to the staged tarball the libraries that a machine may lack, or have under another soname.
set(root "${CPACK_TEMPORARY_DIRECTORY}")
set(licences "${root}/share/doc/assay/licences")
include("${CMAKE_CURRENT_LIST_DIR}/licences.cmake")

# These keep their sonames across distributions, and the system mends their security faults.
set(left_to_the_system
  "^ld-linux" "^lib(c|m|gcc_s|stdc\\+\\+|archive|crypto|curl|z|zstd)\\.so")

file(GET_RUNTIME_DEPENDENCIES EXECUTABLES "${root}/bin/assay"
  RESOLVED_DEPENDENCIES_VAR libraries PRE_EXCLUDE_REGEXES ${left_to_the_system})
foreach(library IN LISTS libraries)
  cmake_path(GET library FILENAME soname)
  file(REAL_PATH "${library}" real)
  configure_file("${real}" "${root}/lib/assay/${soname}" COPYONLY)
endforeach()
add_licences_of(${libraries})
