# The manual's C and C++ examples, taken from its pages. The Nth block of
# docs/PAGE.md becomes PAGE-N.inc, which a test here must include.
file(READ examples_test.cc tests)
file(READ examples.c c_tests)
file(GLOB pages CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/docs/*.md")
# `ci/matrix new-subject` follows the first. The second's programs use no library of ours.
list(FILTER pages EXCLUDE REGEX "/(adding-a-subject|faults).md$")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${pages})
set(blocks "${CMAKE_CURRENT_BINARY_DIR}/blocks")
file(GLOB stale "${blocks}/*.inc")
foreach(page IN LISTS pages)
  cmake_path(GET page STEM name)
  file(READ "${page}" text)
  set(number 0)
  while(text MATCHES "\n```(c|cpp)\n(.*)")
    set(text "${CMAKE_MATCH_2}")
    string(FIND "${text}" "```" length)
    string(SUBSTRING "${text}" 0 ${length} code)
    math(EXPR number "${number} + 1")
    set(block ${name}-${number}.inc)
    file(CONFIGURE OUTPUT "${blocks}/${block}" CONTENT "@code@" @ONLY)
    list(REMOVE_ITEM stale "${blocks}/${block}")
    if(NOT "${tests}${c_tests}" MATCHES "#include \"${block}\"")
      message(SEND_ERROR "No test in ci/released/ includes ${block}, an example of ${page}")
    endif()
  endwhile()
endforeach()
file(REMOVE "${blocks}/none" ${stale})

# The vendored header is this one, renamed.
configure_file("${PROJECT_SOURCE_DIR}/decoders/include/plumbline/plumbline.h"
  "${blocks}/plumbline_linetable.h" COPYONLY)

add_library(examples_in_c OBJECT examples.c)
target_link_libraries(examples_in_c PUBLIC plumbline::linetable)
target_include_directories(examples_in_c SYSTEM PUBLIC "${blocks}")
plumbline_add_test(examples_test SOURCES examples_test.cc
  LINK examples_in_c plumbline::frames_linux plumbline::pclntab plumbline::pprof plumbline_support)
