cmake_minimum_required(VERSION 3.22)
project(plumbline VERSION 0.1.0 LANGUAGES C CXX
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
  add_test(NAME ci/mutate COMMAND python3 -B "${PROJECT_SOURCE_DIR}/ci/mutation/mutate_test.py")
endif()
if(PLUMBLINE_INSTALL)
  include(ci/cmake/Install.cmake)
endif()
