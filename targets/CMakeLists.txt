# Both are used as headers only, so nothing that ships depends on them.
find_path(PLUMBLINE_FMT_INCLUDE fmt/core.h REQUIRED)
find_path(PLUMBLINE_JSON_INCLUDE nlohmann/json.hpp REQUIRED)

add_library(plumbline_support STATIC
  support/files.cc support/format.cc support/json.cc support/json_parse.cc support/text.cc)
target_include_directories(plumbline_support PUBLIC "${PROJECT_SOURCE_DIR}")
target_include_directories(plumbline_support SYSTEM
  PUBLIC "${PLUMBLINE_FMT_INCLUDE}" PRIVATE "${PLUMBLINE_JSON_INCLUDE}")

add_library(plumbline_engine STATIC
  engine/finding.cc engine/record_mutator.cc engine/regression.cc engine/subject.cc)
target_link_libraries(plumbline_engine PUBLIC plumbline_support)

# Links every subject, registered.
add_library(plumbline_subjects INTERFACE)
plumbline_add_subjects(targets)
