# One program holds every targets/*/*_bench.cc. ci/bench builds and runs it.
option(PLUMBLINE_BENCH "Define the target plumbline_bench" OFF)
if(NOT PLUMBLINE_BENCH OR NOT PLUMBLINE_BUILD STREQUAL "all")
  return()
endif()

find_package(benchmark REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/targets/*/*_bench.cc")
add_executable(plumbline_bench EXCLUDE_FROM_ALL ${sources})
target_link_libraries(plumbline_bench PRIVATE plumbline_harness benchmark::benchmark ${CMAKE_DL_LIBS})
set_target_properties(plumbline_bench PROPERTIES
  UNITY_BUILD OFF OUTPUT_NAME bench RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
target_compile_definitions(plumbline_bench PRIVATE PLUMBLINE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
add_dependencies(plumbline_bench plumbline)
