# cmake --install, find_package(Warpline) and the Debian package.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

add_library(Warpline::cli ALIAS warpline_cli)
add_executable(Warpline::warpline ALIAS warpline)
foreach(layer isa arch sim program explain sweep cli)
  set_target_properties(warpline_${layer} PROPERTIES EXPORT_NAME ${layer})
endforeach()
install(TARGETS warpline warpline_isa warpline_arch warpline_sim warpline_program warpline_explain warpline_sweep warpline_cli
        EXPORT WarplineTargets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/warpline)

# docs/extending.md says which are public; those need many of the others.
install(DIRECTORY isa arch sim DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/warpline FILES_MATCHING PATTERN *.h
        REGEX "/sim/(cuda|explain|sweep|source/prelude)$" EXCLUDE)
install(DIRECTORY configs examples kernels DESTINATION ${CMAKE_INSTALL_DATADIR}/warpline OPTIONAL)
# To copy from, for a plug-in.
install(DIRECTORY arch/policies DESTINATION ${CMAKE_INSTALL_DATADIR}/warpline FILES_MATCHING PATTERN *.cpp
        PATTERN environment.cpp EXCLUDE)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/warpline)
file(GLOB notices README.md LICENSE*)
install(FILES ${notices} DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/warpline)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/Warpline)
write_basic_package_version_file(${PROJECT_BINARY_DIR}/WarplineConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT WarplineTargets NAMESPACE Warpline:: DESTINATION ${package_folder})
install(FILES cmake/WarplineConfig.cmake ${PROJECT_BINARY_DIR}/WarplineConfigVersion.cmake DESTINATION ${package_folder})

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR DEB)
  set(CPACK_PACKAGE_NAME warpline)
  set(CPACK_PACKAGE_CONTACT "The Warpline project")
  set(CPACK_STRIP_FILES ON)
  set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
  set(CPACK_DEBIAN_PACKAGE_SECTION science)
  set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
  # For .cu and .cl sources, and for programs that link the library.
  string(JOIN ", " CPACK_DEBIAN_PACKAGE_RECOMMENDS clang-19 libclc-19 pkg-config libsystemc-dev libyaml-cpp-dev
         libboost-program-options-dev libfmt-dev nlohmann-json3-dev libzstd-dev liblz4-dev libelf-dev libpng-dev
         libtinyobjloader-dev)
  include(CPack)
endif()
