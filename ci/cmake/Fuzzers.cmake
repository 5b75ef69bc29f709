# The programs of libexec/plumbline: one fuzzer per target, and the replayer.
# Also the tests that every subject gets for its corpus and its regressions.

set(engine_dir "${PROJECT_SOURCE_DIR}/targets/fuzzing")
get_property(subjects GLOBAL PROPERTY PLUMBLINE_SUBJECTS)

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

# Adds to `list` the objects of `library` and of the decoders that it links. In a
# plain build they are those of sanitized, instrumented twins.
function(plumbline_add_code_under_test list library)
  set(objects ${library})
  if(fuzzers_by STREQUAL "twins")
    set(objects ${library}_twin)
  endif()
  if(NOT TARGET ${objects})
    get_target_property(sources ${library} SOURCES)
    get_target_property(folder ${library} SOURCE_DIR)
    list(TRANSFORM sources PREPEND "${folder}/")
    add_library(${objects} OBJECT ${sources})
    target_include_directories(${objects} PRIVATE $<TARGET_PROPERTY:${library},INCLUDE_DIRECTORIES>)
    target_compile_options(${objects} PRIVATE $<TARGET_PROPERTY:${library},COMPILE_OPTIONS>)
    plumbline_fuzzed(${objects} libfuzzer)
  endif()
  set(${list} ${${list}} $<TARGET_OBJECTS:${objects}>)
  get_target_property(links ${library} LINK_LIBRARIES)
  list(FILTER links INCLUDE REGEX "^plumbline::")
  list(TRANSFORM links REPLACE "::" "_")
  foreach(link IN LISTS links)
    plumbline_add_code_under_test(${list} ${link})
  endforeach()
  list(REMOVE_DUPLICATES ${list})
  set(${list} ${${list}} PARENT_SCOPE)
endfunction()

# In a plain build, fuzzers are still sanitized. With clang they link twins in
# place of the code under test, and share the rest with the command. With
# another compiler they have a tree of their own.
set(fuzzers_by engine)
if(NOT PLUMBLINE_FUZZ_ENGINE)
  set(fuzzers_by nothing)
  if(PLUMBLINE_CLANG_FUZZERS AND PLUMBLINE_BUILD STREQUAL "all")
    plumbline_find_fuzzing_clang()
    if(NOT PLUMBLINE_CLANG)
      message(STATUS "No clang with libFuzzer: the fuzzers will not be built")
    elseif(PLUMBLINE_CLANG STREQUAL CMAKE_CXX_COMPILER)
      set(fuzzers_by twins)
    else()
      set(fuzzers_by tree)
    endif()
  endif()
endif()

# plumbline_add_program(NAME SOURCE SUBJECT...) makes one of libexec/plumbline.
function(plumbline_add_program name source)
  set(tested "")
  set(hot "")
  foreach(subject IN LISTS ARGN)
    get_target_property(decoders plumbline_targets_${subject} LINK_LIBRARIES)
    list(FILTER decoders INCLUDE REGEX "^plumbline::")
    list(TRANSFORM decoders REPLACE "::" "_")
    foreach(library ${decoders} plumbline_targets_${subject}_planted)
      if(TARGET ${library})
        plumbline_add_code_under_test(tested ${library})
      endif()
    endforeach()
    foreach(library plumbline_targets_${subject} plumbline_oracle_${subject})
      if(TARGET ${library})
        list(APPEND hot $<TARGET_OBJECTS:${library}>)
      endif()
    endforeach()
  endforeach()
  add_executable(${name} "${source}")
  list(TRANSFORM ARGN PREPEND plumbline_subject_ OUTPUT_VARIABLE libraries)
  # The linker keeps the first copy of each function: an instrumented one if
  # there is one, and an unoptimised one only if there is no other.
  target_link_libraries(${name} PRIVATE ${tested} ${hot} ${libraries})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${PLUMBLINE_LIBEXEC}")
  if(fuzzers_by STREQUAL "twins" OR PLUMBLINE_FUZZ_ENGINE MATCHES "libfuzzer|afl")
    set_target_properties(${name} PROPERTIES PLUMBLINE_SANITIZED ON)
  endif()
endfunction()

if(fuzzers_by MATCHES "engine|twins")
  set(engine -fsanitize=fuzzer)
  if(PLUMBLINE_FUZZ_ENGINE STREQUAL "external")
    separate_arguments(engine UNIX_COMMAND "$ENV{LIB_FUZZING_ENGINE}")
  endif()
  add_library(plumbline_fuzzer_entry OBJECT "${engine_dir}/fuzzer_entry.cc")
  target_link_libraries(plumbline_fuzzer_entry PRIVATE plumbline_engine)
  plumbline_hot(plumbline_fuzzer_entry)
  if(NOT PLUMBLINE_FUZZ_ENGINE STREQUAL "external")
    add_library(plumbline_sanitizer_tuning OBJECT
      "${engine_dir}/arena.cc" "${engine_dir}/sanitizer_tuning.cc")
    target_include_directories(plumbline_sanitizer_tuning PRIVATE "${PROJECT_SOURCE_DIR}")
    plumbline_without_sanitizers(plumbline_sanitizer_tuning)
    plumbline_hot(plumbline_sanitizer_tuning)
    list(APPEND engine plumbline_sanitizer_tuning)
    foreach(hook cmp8 const_cmp8 const_cmp1)
      list(APPEND engine -Wl,--wrap=__sanitizer_cov_trace_${hook})
    endforeach()
  endif()
  add_custom_target(plumbline_fuzzers)
  foreach(subject IN LISTS subjects)
    get_property(names GLOBAL PROPERTY PLUMBLINE_FUZZ_TARGETS_${subject})
    # ci/package keeps one fuzzer, which must serve every target.
    if(PLUMBLINE_PORTABLE)
      set(subject ${subjects})
    endif()
    foreach(name IN LISTS names)
      plumbline_add_program(${name} "${engine_dir}/fuzzer_name.cc" ${subject})
      target_compile_definitions(${name} PRIVATE PLUMBLINE_FUZZ_TARGET="${name}")
      target_link_libraries(${name} PRIVATE plumbline_fuzzer_entry ${engine})
      add_dependencies(plumbline_fuzzers ${name})
    endforeach()
  endforeach()
elseif(fuzzers_by STREQUAL "tree")
  string(REGEX REPLACE "\\+\\+([^/]*)$" "\\1" clang_c "${PLUMBLINE_CLANG}")
  include(ExternalProject)
  ExternalProject_Add(plumbline_fuzzers
    SOURCE_DIR "${PROJECT_SOURCE_DIR}"
    BINARY_DIR "${PROJECT_BINARY_DIR}/fuzzers"
    CMAKE_ARGS -DCMAKE_BUILD_TYPE=Release -DPLUMBLINE_BUILD=fuzzers -DCMAKE_UNITY_BUILD=${CMAKE_UNITY_BUILD}
      -DCMAKE_UNITY_BUILD_BATCH_SIZE=0
      -DPLUMBLINE_FUZZ_ENGINE=libfuzzer -DPLUMBLINE_INSTALL=OFF
      "-DCMAKE_C_COMPILER=${clang_c}" "-DCMAKE_CXX_COMPILER=${PLUMBLINE_CLANG}"
      "-DPLUMBLINE_LIBEXEC=${PLUMBLINE_LIBEXEC}"
    BUILD_ALWAYS ON USES_TERMINAL_BUILD ON INSTALL_COMMAND "")
endif()

if(NOT fuzzers_by STREQUAL "tree" AND NOT PLUMBLINE_FUZZ_ENGINE STREQUAL "afl")
  plumbline_add_program(plumbline_replay "${engine_dir}/replay_main.cc" ${subjects})
  set_target_properties(plumbline_replay PROPERTIES OUTPUT_NAME replay)
endif()

if(PLUMBLINE_BUILD STREQUAL "all")
  # afl-fuzz itself loads this, so it has no sanitizer and no instrumentation.
  add_library(plumbline_afl_mutator MODULE
    "${engine_dir}/afl_mutator.cc" "${engine_dir}/record_mutator.cc")
  target_include_directories(plumbline_afl_mutator PRIVATE "${PROJECT_SOURCE_DIR}")
  plumbline_without_sanitizers(plumbline_afl_mutator)
  plumbline_hot(plumbline_afl_mutator)
  set_target_properties(plumbline_afl_mutator PROPERTIES
    PREFIX "" OUTPUT_NAME afl_mutator LIBRARY_OUTPUT_DIRECTORY "${PLUMBLINE_LIBEXEC}")
endif()

if(PLUMBLINE_SANITIZE AND TARGET plumbline_sanitizer_tuning)
  plumbline_add_test(arena_test SOURCES "${engine_dir}/arena_test.cc" LINK plumbline_sanitizer_tuning plumbline_support)
endif()

if(PLUMBLINE_TESTS)
  set(replay "${PLUMBLINE_LIBEXEC}/replay")
  foreach(subject IN LISTS subjects)
    set(corpus "${PROJECT_SOURCE_DIR}/corpus/${subject}")
    if(EXISTS "${corpus}/vectors.schema.json")
      file(GLOB vectors "${corpus}/*/*.json")
      list(TRANSFORM vectors PREPEND "--instance=")
      add_test(NAME ${subject}/vectors_follow_their_schema
        COMMAND /usr/bin/jsonschema ${vectors} "${corpus}/vectors.schema.json")
    endif()
    get_property(names GLOBAL PROPERTY PLUMBLINE_FUZZ_TARGETS_${subject})
    foreach(name IN LISTS names)
      add_test(NAME corpus/${name}
        COMMAND "${replay}" ${name} "${PROJECT_SOURCE_DIR}/corpus/${subject}/seeds/${name}")
    endforeach()
  endforeach()
  # ctest lists the regressions when it starts, so a new file needs no build.
  configure_file("${CMAKE_CURRENT_LIST_DIR}/RegressionTests.cmake.in" RegressionTests.cmake @ONLY)
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES
    "${PROJECT_BINARY_DIR}/RegressionTests.cmake")
endif()
