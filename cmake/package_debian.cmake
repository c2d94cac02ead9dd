# Puts the staged files where Debian's policy wants them.
set(share "${CPACK_TEMPORARY_DIRECTORY}/program/usr/share")
set(library "${CPACK_TEMPORARY_DIRECTORY}/library/usr")

execute_process(COMMAND gzip -9 --no-name "${share}/man/man1/assay.1" COMMAND_ERROR_IS_FATAL ANY)
file(RENAME "${share}/zsh/site-functions" "${share}/zsh/vendor-completions")
file(RENAME "${share}/doc/assay/LICENSE" "${share}/doc/assay/copyright")
file(COPY "${share}/doc/assay/copyright" DESTINATION "${library}/share/doc/assay-dev")

file(GLOB_RECURSE archives "${library}/*.a")
execute_process(COMMAND strip --strip-debug --remove-section=.comment ${archives}
  COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND strip --remove-section=.comment "${share}/../bin/assay"
  COMMAND_ERROR_IS_FATAL ANY)
