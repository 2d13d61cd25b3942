# `cpack` makes a Debian package of each component in install.cmake.
set(CPACK_GENERATOR DEB)
set(CPACK_DEB_COMPONENT_INSTALL ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
if(NOT CPACK_PACKAGE_CONTACT)
  set(CPACK_PACKAGE_CONTACT "The ordeal project")
endif()

set(CPACK_DEBIAN_PROGRAM_PACKAGE_NAME ordeal)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PROGRAM_PACKAGE_SUGGESTS "python3, nodejs, postgresql, redis-server")
set(CPACK_DEBIAN_PROGRAM_PACKAGE_CONTROL_EXTRA ${CMAKE_CURRENT_LIST_DIR}/prerm)
set(CPACK_DEBIAN_PROGRAM_DESCRIPTION "Checks that the new version of a service behaves like the old one, also when
things go wrong. It is not the Python package of the same name.")

# dpkg-shlibdeps cannot see what a static library needs. These are the packages of ordeal-config.cmake.in.
string(REGEX MATCH "^[0-9]+\\.[0-9]+" boost ${ORDEAL_BOOST_VERSION})
set(needs "ordeal (= ${PROJECT_VERSION})" libboost-context${boost}-dev libboost-filesystem${boost}-dev libfmt-dev
  libboost-url${boost}-dev librapidcheck-dev zlib1g-dev libre2-dev libseccomp-dev libjq-dev libfyaml-dev libexpat1-dev
  libgumbo-dev libbrotli-dev libzstd-dev libgmime-3.0-dev libglib2.0-dev libpq-dev libsqlite3-dev libssl-dev pkg-config)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_NAME libordeal-dev)
set(CPACK_DEBIAN_LIBRARY_PACKAGE_SECTION libdevel)
list(JOIN needs ", " CPACK_DEBIAN_LIBRARY_PACKAGE_DEPENDS)
set(CPACK_DEBIAN_LIBRARY_DESCRIPTION "The static library and CMake package, for running plans from C++ tests.")

set(CPACK_PRE_BUILD_SCRIPTS ${CMAKE_CURRENT_LIST_DIR}/debian-layout.cmake)
include(CPack)
