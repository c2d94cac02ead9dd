# The component `program` is the command with its man page and completions; `library` is what
# find_package(assay) needs.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

install(TARGETS assay COMPONENT program)
install(FILES LICENSE DESTINATION "${CMAKE_INSTALL_DOCDIR}" COMPONENT program)
install(DIRECTORY schemas DESTINATION "${CMAKE_INSTALL_DATADIR}/assay" COMPONENT program)
install(DIRECTORY examples/python DESTINATION "${CMAKE_INSTALL_DATADIR}/assay/examples"
  COMPONENT program FILES_MATCHING PATTERN "*.py")
if(CMAKE_SYSTEM_NAME STREQUAL "Linux")
  # Packages keep libraries in the first, and a build in the second. The old kind of path also
  # serves the libraries that they need.
  set_target_properties(assay PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/assay;$ORIGIN/assay.lib"
    INSTALL_RPATH_USE_LINK_PATH ON BUILD_WITH_INSTALL_RPATH ON)
  target_link_options(assay PRIVATE LINKER:--disable-new-dtags)
endif()

if(ASSAY_ARROW)
  install(TARGETS assay_arrow DESTINATION lib/assay COMPONENT program)
  install(FILES ${ASSAY_ARROW_LIBRARIES} DESTINATION lib/assay COMPONENT program)
  install(FILES ${ASSAY_ARROW_LICENCES} DESTINATION "${CMAKE_INSTALL_DOCDIR}/licences/apache-arrow"
    COMPONENT program)
endif()

# Installs what the program prints. That is done at installation, so that no build has to run it.
function(assay_install_output folder name arguments)
  set(file "${PROJECT_BINARY_DIR}/${name}")
  install(CODE "execute_process(COMMAND [[$<TARGET_FILE:assay>]] ${arguments}
    OUTPUT_FILE [[${file}]] COMMAND_ERROR_IS_FATAL ANY)" COMPONENT program)
  install(FILES "${file}" DESTINATION "${folder}" ${ARGN} COMPONENT program)
  # One left by `sudo cmake --install` could not be written again.
  install(CODE "file(REMOVE [[${file}]])" COMPONENT program)
endfunction()
if(NOT CMAKE_CROSSCOMPILING)
  set(share "${CMAKE_INSTALL_DATADIR}")
  assay_install_output("${CMAKE_INSTALL_MANDIR}/man1" assay.1 "manual")
  assay_install_output("${share}/bash-completion/completions" assay.bash "completions bash"
    RENAME assay)
  assay_install_output("${share}/zsh/site-functions" _assay "completions zsh")
  assay_install_output("${share}/fish/vendor_completions.d" assay.fish "completions fish")
endif()

set(parts ${ASSAY_LIBRARIES})
foreach(part IN LISTS parts)
  set_target_properties(assay_${part} PROPERTIES EXPORT_NAME ${part})
endforeach()
set_target_properties(assay_public PROPERTIES EXPORT_NAME assay)
list(TRANSFORM parts PREPEND assay_)
export(TARGETS ${parts} NAMESPACE assay:: FILE built-targets.cmake) # For scripts/wheel.
install(TARGETS ${parts} EXPORT assay-targets COMPONENT library)
install(TARGETS assay_public EXPORT assay-targets INCLUDES DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}")
foreach(header IN LISTS ASSAY_PUBLIC_HEADERS ITEMS assay.h)
  cmake_path(GET header PARENT_PATH folder)
  install(FILES "${ASSAY_INCLUDE_DIR}/assay/${header}"
    DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/assay/${folder}" COMPONENT library)
endforeach()

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/assay")
configure_file(cmake/assay-config.cmake.in exported/assay-config.cmake @ONLY)
write_basic_package_version_file(exported/assay-config-version.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT assay-targets NAMESPACE assay:: DESTINATION "${package_dir}" COMPONENT library)
install(DIRECTORY "${PROJECT_BINARY_DIR}/exported/" DESTINATION "${package_dir}" COMPONENT library)
