# Adds to the staged tarball the libraries that a machine may lack, or have under another soname.
set(root "${CPACK_TEMPORARY_DIRECTORY}")
set(licences "${root}/share/doc/assay/licences")

# These keep their sonames across distributions, and the system mends their security faults.
set(left_to_the_system
  "^ld-linux" "^lib(c|m|gcc_s|stdc\\+\\+|archive|crypto|curl|z|zstd)\\.so")

function(add_licence package)
  set(copyright "/usr/share/doc/${package}/copyright")
  configure_file("${copyright}" "${licences}/${package}" COPYONLY)
  # Debian's file only points to the well-known texts.
  file(READ "${copyright}" text)
  string(REGEX MATCHALL "/usr/share/common-licenses/[-.A-Za-z0-9]*[A-Za-z0-9]" known "${text}")
  foreach(file IN LISTS known)
    cmake_path(GET file FILENAME name)
    configure_file("${file}" "${licences}/common-licenses/${name}" COPYONLY)
  endforeach()
endfunction()

file(GET_RUNTIME_DEPENDENCIES EXECUTABLES "${root}/bin/assay"
  RESOLVED_DEPENDENCIES_VAR libraries PRE_EXCLUDE_REGEXES ${left_to_the_system})
foreach(library IN LISTS libraries)
  cmake_path(GET library FILENAME soname)
  file(REAL_PATH "${library}" real)
  configure_file("${real}" "${root}/lib/assay/${soname}" COPYONLY)
  cmake_path(GET real FILENAME name)
  execute_process(COMMAND dpkg-query --search "*/${name}" OUTPUT_VARIABLE owner)
  if(NOT owner MATCHES "^([^:]+):")
    message(FATAL_ERROR "No licence is known for ${real}: make the tarball on Debian or Ubuntu.")
  endif()
  add_licence("${CMAKE_MATCH_1}")
endforeach()

# These are compiled into the program. Boost's licence asks for no notice in a binary.
foreach(package libcli11-dev libeigen3-dev nlohmann-json3-dev)
  add_licence(${package})
endforeach()
