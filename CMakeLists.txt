cmake_minimum_required(VERSION 3.22)
file(STRINGS CHANGELOG.md version REGEX "^## [0-9.]+$" LIMIT_COUNT 1)
string(SUBSTRING "${version}" 3 -1 version)
project(plumbline VERSION ${version} LANGUAGES C CXX
  DESCRIPTION "Fuzzing and conformance harness for profiler internals")

include(GNUInstallDirs)
include(ci/cmake/Options.cmake)
include(ci/cmake/Layers.cmake)

# A subject joins by having a CMakeLists.txt in a layer's folder. The others
# may link these two, so they come first.
set(PLUMBLINE_BASE_SUBJECTS linetable inlining)

plumbline_add_subjects(decoders)
if(NOT PLUMBLINE_BUILD STREQUAL "libraries")
  add_subdirectory(support)
  add_subdirectory(oracles)
  add_subdirectory(targets)
  include(ci/cmake/Fuzzers.cmake)
endif()
if(PLUMBLINE_BUILD STREQUAL "all")
  add_subdirectory(harness)
  add_subdirectory(cli)
  add_subdirectory(harness/bench)
endif()
if(PLUMBLINE_TESTS)
  add_subdirectory(ci/released)
  add_test(NAME ci/action COMMAND "${PROJECT_SOURCE_DIR}/ci/action_test" $<TARGET_FILE:plumbline>)
  add_test(NAME ci/mutate COMMAND python3 -B "${PROJECT_SOURCE_DIR}/ci/mutation/mutate_test.py")
endif()
if(PLUMBLINE_INSTALL)
  include(ci/cmake/Install.cmake)
endif()
