# Both are used as headers only, so nothing that ships depends on them.
find_path(PLUMBLINE_FMT_INCLUDE fmt/core.h REQUIRED)
find_path(PLUMBLINE_JSON_INCLUDE nlohmann/json.hpp REQUIRED)

add_library(plumbline_support STATIC arguments.cc files.cc format.cc json_read.cc json_write.cc
  python_version.cc read_text.cc terminal.cc text.cc)
# These two compile a library each, so no other file may come before them.
set_source_files_properties(format.cc json_write.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
# Every request and reply goes through these.
set_source_files_properties(format.cc text.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS -O2)
# And every stored case through this.
set_source_files_properties(json_read.cc PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON COMPILE_OPTIONS $<$<CONFIG:Debug>:-O1>)
target_include_directories(plumbline_support PUBLIC "${PROJECT_SOURCE_DIR}")
target_include_directories(plumbline_support SYSTEM
  PUBLIC "${PLUMBLINE_FMT_INCLUDE}" "${PLUMBLINE_JSON_INCLUDE}")

plumbline_add_precompiled_headers(plumbline_headers)
if(PLUMBLINE_TESTS)
  plumbline_add_precompiled_headers(plumbline_test_headers <gmock/gmock.h>)
  target_link_libraries(plumbline_test_headers PRIVATE GTest::gmock)
endif()
