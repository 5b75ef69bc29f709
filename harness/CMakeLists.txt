# Every source below here, but for bench/, is part of the harness. They are objects, not an
# archive, because some register themselves.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
list(FILTER sources EXCLUDE REGEX "/harness/bench/")
set(tests ${sources})
file(GLOB_RECURSE fuzzers CONFIGURE_DEPENDS *_fuzz.cc ../targets/*_fuzz.cc)
list(FILTER sources EXCLUDE REGEX "_(test|fuzz|main)\\.cc$")
list(FILTER tests INCLUDE REGEX "_test\\.cc$")

add_library(plumbline_harness OBJECT)
# These run for each address or sample, so a release optimises them.
if(CMAKE_BUILD_TYPE STREQUAL "Release")
  set(hot symbolize/binary.cc symbolize/call_sites.cc symbolize/dwarf.cc symbolize/line_program.cc
    symbolize/machine_code.cc symbolize/unit_lines.cc tools/compress/compress.cc tools/compress/stacks_file.cc
    tools/symbolize/answers.cc)
  list(TRANSFORM hot PREPEND "${CMAKE_CURRENT_SOURCE_DIR}/")
  list(REMOVE_ITEM sources ${hot})
  add_library(plumbline_harness_hot STATIC ${hot})
  target_link_libraries(plumbline_harness_hot PRIVATE plumbline_subjects)
  target_link_libraries(plumbline_harness PUBLIC plumbline_harness_hot)
endif()
target_sources(plumbline_harness PRIVATE ${sources})
target_link_libraries(plumbline_harness PUBLIC plumbline_subjects)
find_package(Threads REQUIRED)
target_link_libraries(plumbline_harness PUBLIC Threads::Threads)
target_link_libraries(plumbline_harness PUBLIC dw elf iberty zstd lz4)
plumbline_cold(plumbline_harness plumbline_headers)
# The sanitizers' data has half a million pointers, which each start would relocate.
target_link_options(plumbline_harness INTERFACE $<$<BOOL:${PLUMBLINE_SANITIZE}>:-no-pie>)
# A unity build takes each folder as one file.
set_target_properties(plumbline_harness PROPERTIES UNITY_BUILD_MODE GROUP)
foreach(source IN LISTS sources)
  cmake_path(GET source PARENT_PATH folder)
  cmake_path(GET folder FILENAME folder)
  set_source_files_properties("${source}" PROPERTIES UNITY_GROUP ${folder})
endforeach()

add_executable(frames_record EXCLUDE_FROM_ALL check/frames/record_main.cc)
target_link_libraries(frames_record PRIVATE plumbline_harness)

plumbline_add_test(harness_test SOURCES ${tests} LINK plumbline_harness)

# NAME_fuzz.cc is a libFuzzer target for the parser in NAME.cc beside it, or in
# the folder NAME. That is built again with coverage feedback, and the archive has the rest.
if(PLUMBLINE_TESTS AND PLUMBLINE_FUZZ_ENGINE STREQUAL "libfuzzer")
  add_library(plumbline_harness_archive STATIC $<TARGET_OBJECTS:plumbline_harness>)
  get_target_property(libraries plumbline_harness INTERFACE_LINK_LIBRARIES)
  target_link_libraries(plumbline_harness_archive PUBLIC ${libraries})
  foreach(fuzzer IN LISTS fuzzers)
    cmake_path(GET fuzzer STEM name)
    string(REGEX REPLACE "_fuzz\\.cc$" ".cc" parser "${fuzzer}")
    if(NOT EXISTS "${parser}")
      string(REPLACE "_fuzz" "" folder ${name})
      set(parser ${sources})
      list(FILTER parser INCLUDE REGEX "/harness/${folder}/")
    endif()
    add_executable(${name} "${fuzzer}" ${parser})
    target_link_libraries(${name} PRIVATE plumbline_harness_archive)
    target_compile_options(${name} PRIVATE -O1 -fsanitize=fuzzer)
    # The archive has the parser too; the first copy wins.
    target_link_options(${name} PRIVATE -fsanitize=fuzzer -Wl,--allow-multiple-definition)
    add_test(NAME fuzz/${name} COMMAND ${name} -seed=231 -runs=10000 -max_len=96 -len_control=0)
  endforeach()
endif()
