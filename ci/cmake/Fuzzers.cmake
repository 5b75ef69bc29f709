# The programs of libexec/plumbline: one fuzzer per target, and the replayer.
# Also the tests that every subject gets for its corpus and its regressions.

set(engine_dir "${PROJECT_SOURCE_DIR}/targets/engine")
get_property(subjects GLOBAL PROPERTY PLUMBLINE_SUBJECTS)

function(plumbline_link_fuzz_engine target)
  if(PLUMBLINE_FUZZ_ENGINE STREQUAL "external")
    separate_arguments(engine UNIX_COMMAND "$ENV{LIB_FUZZING_ENGINE}")
    target_link_libraries(${target} PRIVATE ${engine})
  else()
    target_link_options(${target} PRIVATE -fsanitize=fuzzer)
  endif()
endfunction()

# Sets PLUMBLINE_CLANG to a clang++ that can link libFuzzer, if there is one.
function(plumbline_find_fuzzing_clang)
  if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
    set(PLUMBLINE_CLANG "${CMAKE_CXX_COMPILER}" CACHE FILEPATH "Builds the fuzzers")
  endif()
  find_program(PLUMBLINE_CLANG clang++ DOC "Builds the fuzzers")
  if(PLUMBLINE_CLANG)
    set(probe "${PROJECT_BINARY_DIR}/CMakeFiles/fuzzer_probe")
    file(WRITE "${probe}.cc" "extern \"C\" int LLVMFuzzerTestOneInput() { return 0; }\n")
    execute_process(
      COMMAND "${PLUMBLINE_CLANG}" -fsanitize=fuzzer,address "${probe}.cc" -o "${probe}"
      RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
    if(failed)
      set(PLUMBLINE_CLANG "" PARENT_SCOPE)
    endif()
  endif()
endfunction()

set(fuzzers_elsewhere OFF)
if(PLUMBLINE_FUZZ_ENGINE)
  add_library(plumbline_fuzzer_entry OBJECT "${engine_dir}/fuzzer_entry.cc")
  target_link_libraries(plumbline_fuzzer_entry PRIVATE plumbline_engine)
  add_custom_target(plumbline_fuzzers)
  foreach(subject IN LISTS subjects)
    get_property(names GLOBAL PROPERTY PLUMBLINE_FUZZ_TARGETS_${subject})
    foreach(name IN LISTS names)
      add_executable(${name} "${engine_dir}/fuzzer_name.cc")
      target_compile_definitions(${name} PRIVATE PLUMBLINE_FUZZ_TARGET="${name}")
      target_link_libraries(${name} PRIVATE plumbline_fuzzer_entry plumbline_subject_${subject})
      plumbline_link_fuzz_engine(${name})
      set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PLUMBLINE_LIBEXEC}")
      add_dependencies(plumbline_fuzzers ${name})
    endforeach()
  endforeach()
elseif(PLUMBLINE_CLANG_FUZZERS AND PLUMBLINE_BUILD STREQUAL "all")
  plumbline_find_fuzzing_clang()
  if(PLUMBLINE_CLANG)
    # Fuzzers are always sanitized, whatever this tree's compiler and flags.
    set(fuzzers_elsewhere ON)
    string(REGEX REPLACE "\\+\\+([^/]*)$" "\\1" clang_c "${PLUMBLINE_CLANG}")
    include(ExternalProject)
    ExternalProject_Add(plumbline_fuzzers
      SOURCE_DIR "${PROJECT_SOURCE_DIR}"
      BINARY_DIR "${PROJECT_BINARY_DIR}/fuzzers"
      CMAKE_ARGS -DCMAKE_BUILD_TYPE=Debug -DPLUMBLINE_BUILD=fuzzers -DPLUMBLINE_SANITIZE=ON
        -DPLUMBLINE_FUZZ_ENGINE=libfuzzer -DPLUMBLINE_INSTALL=OFF
        "-DCMAKE_C_COMPILER=${clang_c}" "-DCMAKE_CXX_COMPILER=${PLUMBLINE_CLANG}"
        "-DPLUMBLINE_LIBEXEC=${PLUMBLINE_LIBEXEC}"
      BUILD_ALWAYS ON USES_TERMINAL_BUILD ON INSTALL_COMMAND "")
  else()
    message(STATUS "No clang with libFuzzer: the fuzzers will not be built")
  endif()
endif()

if(NOT fuzzers_elsewhere AND NOT PLUMBLINE_FUZZ_ENGINE STREQUAL "afl")
  add_executable(plumbline_replay "${engine_dir}/replay_main.cc")
  target_link_libraries(plumbline_replay PRIVATE plumbline_subjects)
  set_target_properties(plumbline_replay PROPERTIES
    OUTPUT_NAME replay RUNTIME_OUTPUT_DIRECTORY "${PLUMBLINE_LIBEXEC}")
endif()

if(PLUMBLINE_BUILD STREQUAL "all")
  # afl-fuzz itself loads this, so it has no sanitizer and no instrumentation.
  add_library(plumbline_afl_mutator MODULE
    "${engine_dir}/afl_mutator.cc" "${engine_dir}/record_mutator.cc")
  target_include_directories(plumbline_afl_mutator PRIVATE "${PROJECT_SOURCE_DIR}")
  plumbline_without_sanitizers(plumbline_afl_mutator)
  set_target_properties(plumbline_afl_mutator PROPERTIES
    PREFIX "" OUTPUT_NAME afl_mutator LIBRARY_OUTPUT_DIRECTORY "${PLUMBLINE_LIBEXEC}")
endif()

if(PLUMBLINE_TESTS)
  set(replay "${PLUMBLINE_LIBEXEC}/replay")
  foreach(subject IN LISTS subjects)
    get_property(names GLOBAL PROPERTY PLUMBLINE_FUZZ_TARGETS_${subject})
    foreach(name IN LISTS names)
      add_test(NAME corpus/${name}
        COMMAND "${replay}" ${name} "${PROJECT_SOURCE_DIR}/corpus/${subject}/seeds/${name}")
    endforeach()
    add_test(NAME planted/${subject}
      COMMAND "${replay}" --planted ${subject} "${PROJECT_SOURCE_DIR}")
  endforeach()
  # ctest lists the regressions when it starts, so a new file needs no build.
  configure_file("${CMAKE_CURRENT_LIST_DIR}/RegressionTests.cmake.in" RegressionTests.cmake @ONLY)
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES
    "${PROJECT_BINARY_DIR}/RegressionTests.cmake")
endif()

if(PLUMBLINE_COVERAGE)
  # The linker keeps the first copy of an inline function, and only the
  # decoders' copies count their calls.
  get_property(subjects GLOBAL PROPERTY PLUMBLINE_SUBJECTS)
  foreach(subject IN LISTS subjects)
    target_link_options(plumbline_replay PRIVATE $<TARGET_OBJECTS:plumbline_${subject}>)
  endforeach()
endif()
