# Both are used as headers only, so nothing that ships depends on them.
find_path(PLUMBLINE_FMT_INCLUDE fmt/core.h REQUIRED)
find_path(PLUMBLINE_JSON_INCLUDE nlohmann/json.hpp REQUIRED)

add_library(plumbline_support STATIC
  files.cc format.cc json.cc json_parse.cc text.cc)
target_include_directories(plumbline_support PUBLIC "${PROJECT_SOURCE_DIR}")
target_include_directories(plumbline_support SYSTEM
  PUBLIC "${PLUMBLINE_FMT_INCLUDE}" PRIVATE "${PLUMBLINE_JSON_INCLUDE}")
