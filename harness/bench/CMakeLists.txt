# One program holds every *_bench.cc. ci/bench builds and runs it.
option(PLUMBLINE_BENCH "Define the target plumbline_bench" OFF)
if(NOT PLUMBLINE_BENCH)
  return()
endif()

find_package(benchmark REQUIRED)
file(GLOB sources CONFIGURE_DEPENDS *_bench.cc)
add_executable(plumbline_bench EXCLUDE_FROM_ALL ${sources})
target_link_libraries(plumbline_bench PRIVATE plumbline_harness benchmark::benchmark ${CMAKE_DL_LIBS})
set_target_properties(plumbline_bench PROPERTIES
  UNITY_BUILD OFF OUTPUT_NAME bench RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
target_compile_definitions(plumbline_bench PRIVATE PLUMBLINE_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
add_dependencies(plumbline_bench plumbline)
if(fuzzers_by MATCHES "engine|twins")
  plumbline_add_program(bare_lookup bare_lookup.cc linetable)
  target_link_libraries(bare_lookup PRIVATE ${engine})
  set_target_properties(bare_lookup PROPERTIES
    EXCLUDE_FROM_ALL ON RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")
  add_dependencies(plumbline_bench bare_lookup plumbline_fuzzers)
endif()
