# CPack runs this on the staged files, to put them as Debian wants them.
set(share ${CPACK_TEMPORARY_DIRECTORY}/program/usr/share)
if(EXISTS ${share})
  # Its zsh reads site-functions only under /usr/local.
  file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
  execute_process(COMMAND gzip -9n ${share}/man/man1/ordeal.1 COMMAND_ERROR_IS_FATAL ANY)
endif()
# Folders have taken the umask of whoever packages.
execute_process(COMMAND chmod -R go=rX ${CPACK_TEMPORARY_DIRECTORY} COMMAND_ERROR_IS_FATAL ANY)
