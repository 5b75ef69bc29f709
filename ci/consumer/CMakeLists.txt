# A user's project, for ci/matrix.d/install. It gets Plumbline from a git URL
# if one is given, and otherwise from an installed copy.
cmake_minimum_required(VERSION 3.22)
project(consumer C)

if(URL)
  enable_language(CXX)
  include(FetchContent)
  FetchContent_Declare(plumbline GIT_REPOSITORY "${URL}" GIT_TAG "${TAG}")
  FetchContent_MakeAvailable(plumbline)
else()
  find_package(plumbline REQUIRED)
  add_executable(lookup_shared lookup.c)
  target_link_libraries(lookup_shared PRIVATE plumbline::shared)
endif()

add_executable(lookup lookup.c)
target_link_libraries(lookup PRIVATE plumbline::linetable)
