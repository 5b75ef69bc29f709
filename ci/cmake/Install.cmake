# Install rules, the CMake package and the pkg-config files.

include(CMakePackageConfigHelpers)
set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/plumbline")

get_property(exports GLOBAL PROPERTY PLUMBLINE_EXPORTS)
install(TARGETS ${exports} EXPORT plumbline)
install(DIRECTORY decoders/include/plumbline TYPE INCLUDE)
install(EXPORT plumbline NAMESPACE plumbline:: FILE plumblineTargets.cmake
  DESTINATION "${package_dir}")

write_basic_package_version_file(plumblineConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ci/cmake/plumblineConfig.cmake
  "${PROJECT_BINARY_DIR}/plumblineConfigVersion.cmake" DESTINATION "${package_dir}")

# The .pc files find the prefix from their own place, so a copy can be moved.
file(RELATIVE_PATH PC_UP "/${CMAKE_INSTALL_LIBDIR}/pkgconfig" "/")
string(REGEX REPLACE "/$" "" PC_UP "${PC_UP}")
function(plumbline_install_pc PC_NAME PC_DESCRIPTION PC_LIBS)
  configure_file(ci/cmake/library.pc.in ${PC_NAME}.pc @ONLY)
  install(FILES "${PROJECT_BINARY_DIR}/${PC_NAME}.pc"
    DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endfunction()
plumbline_install_pc(plumbline "Checked CPython line-table decoder" "-lplumbline")
plumbline_install_pc(plumbline-pclntab "Checked decoder of Go's symbol table"
  "-lplumbline_pclntab -lstdc++")

if(NOT PLUMBLINE_BUILD STREQUAL "all")
  return()
endif()

get_property(kits GLOBAL PROPERTY PLUMBLINE_KITS)
foreach(subject IN LISTS kits)
  get_property(libraries GLOBAL PROPERTY PLUMBLINE_KIT_LIBRARIES_${subject})
  list(JOIN libraries " -l" libraries)
  plumbline_install_pc(plumbline-fuzz-${subject} "Fuzzes your ${subject} code against a model"
    "-Wl,-u,LLVMFuzzerTestOneInput -lplumbline-fuzz-${subject} -l${libraries}")
  plumbline_install_pc(plumbline-adapter-${subject} "Serves your ${subject} code to plumbline conform"
    "-lplumbline-adapter-${subject} -l${libraries}")
endforeach()

install(TARGETS plumbline DESTINATION bin)
install(DIRECTORY "${PLUMBLINE_LIBEXEC}/" DESTINATION libexec/plumbline USE_SOURCE_PERMISSIONS)
install(DIRECTORY corpus regressions DESTINATION share/plumbline)
install(DIRECTORY harness/probe/drivers harness/probe/languages DESTINATION share/plumbline/probe)
install(DIRECTORY oracles DESTINATION share/plumbline
  PATTERN "*.cc" EXCLUDE PATTERN "*.h" EXCLUDE
  PATTERN "CMakeLists.txt" EXCLUDE PATTERN "__pycache__" EXCLUDE)
install(DIRECTORY oracles DESTINATION share/plumbline FILES_MATCHING REGEX "/program/")
install(FILES README.md CHANGELOG.md LICENSE TYPE DOC)
install(DIRECTORY docs TYPE DOC USE_SOURCE_PERMISSIONS)
