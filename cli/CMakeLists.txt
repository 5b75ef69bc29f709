find_package(CLI11 REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
file(GLOB tests CONFIGURE_DEPENDS tests/*.cc)

add_executable(plumbline ${sources})
target_link_libraries(plumbline PRIVATE plumbline_harness CLI11::CLI11)
target_compile_definitions(plumbline PRIVATE PLUMBLINE_VERSION="${PROJECT_VERSION}")
plumbline_cold(plumbline plumbline_headers)
# The linker keeps the first copy of each template, so optimised ones go first.
target_link_options(plumbline PRIVATE $<$<CONFIG:Release>:$<TARGET_OBJECTS:plumbline_pprof>>)
set_target_properties(plumbline PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

file(MAKE_DIRECTORY "${PROJECT_BINARY_DIR}/share/plumbline")
foreach(folder corpus regressions oracles harness/probe)
  cmake_path(GET folder FILENAME name)
  file(CREATE_LINK "${PROJECT_SOURCE_DIR}/${folder}" "${PROJECT_BINARY_DIR}/share/plumbline/${name}" SYMBOLIC)
endforeach()

if(PLUMBLINE_TESTS AND tests)
  plumbline_add_test(cli_test SOURCES ${tests} LINK plumbline_harness)
  add_executable(profile_template ../docs/templates/profile.cc)
  target_link_libraries(profile_template PRIVATE plumbline::pclntab plumbline::pprof)
  add_dependencies(cli_test plumbline profile_template)

  # One test each, so that a skip is counted. Servers are for `ci/matrix frames`.
  set(script "${PROJECT_SOURCE_DIR}/cli/tests/deployments_test.py")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${script}")
  file(STRINGS "${script}" lines REGEX "^class .*:$|^    def test_")
  foreach(line IN LISTS lines)
    if(line MATCHES "^class ([A-Za-z]+)")
      set(group ${CMAKE_MATCH_1})
    elseif(line MATCHES "(test_[a-z_]+)" AND NOT group STREQUAL "Servers")
      add_test(NAME stacks/${group}.${CMAKE_MATCH_1}
        COMMAND /usr/bin/python3 "${script}" $<TARGET_FILE:plumbline> /usr/bin/python3 ${group}.${CMAKE_MATCH_1})
      set_tests_properties(stacks/${group}.${CMAKE_MATCH_1} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 300)
    endif()
  endforeach()

  # The linker drops the functions of the other subjects.
  add_library(kit_user OBJECT ../ci/consumer/kit_user.cc)
  target_link_libraries(kit_user PUBLIC plumbline::frames plumbline::pclntab plumbline::pprof)
  foreach(subject frames inlining pclntab pprof)
    add_executable(kit_adapter_${subject})
    target_link_libraries(kit_adapter_${subject} PRIVATE kit_user plumbline::adapter_${subject})
    add_dependencies(cli_test kit_adapter_${subject})
    if(PLUMBLINE_FUZZ_ENGINE STREQUAL "libfuzzer")
      add_executable(kit_fuzzer_${subject})
      target_link_libraries(kit_fuzzer_${subject} PRIVATE kit_user plumbline::fuzz_${subject})
      target_link_options(kit_fuzzer_${subject} PRIVATE -fsanitize=fuzzer)
      add_dependencies(cli_test kit_fuzzer_${subject})
    endif()
  endforeach()
endif()
