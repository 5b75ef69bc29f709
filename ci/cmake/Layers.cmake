# One function per layer. Each gives its library only the include paths and
# links that the rule allows: cli -> harness -> targets -> {decoders, oracles}.

# Adds LAYER/<subject> for every subject that has a CMakeLists.txt there.
function(plumbline_add_subjects layer)
  set(root "${PROJECT_SOURCE_DIR}/${layer}")
  file(GLOB lists CONFIGURE_DEPENDS RELATIVE "${root}" "${root}/*/CMakeLists.txt")
  list(TRANSFORM lists REPLACE "/CMakeLists.txt" "")
  set(subjects ${PLUMBLINE_BASE_SUBJECTS} ${lists})
  list(REMOVE_DUPLICATES subjects)
  foreach(subject IN LISTS subjects)
    if(subject IN_LIST lists)
      add_subdirectory("${root}/${subject}" "${PROJECT_BINARY_DIR}/${layer}/${subject}")
    endif()
  endforeach()
endfunction()

# Marks code that runs for every fuzz input: optimised even in a debug build,
# and guiding the fuzzer.
function(plumbline_fuzzed target)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Debug>:-O1>)
  if(PLUMBLINE_FUZZ_ENGINE STREQUAL "libfuzzer")
    target_compile_options(${target} PRIVATE -fsanitize=fuzzer-no-link)
  endif()
endfunction()

# For a target of many small files, most of whose build is reading these.
function(plumbline_precompile_standard_headers target)
  target_precompile_headers(${target} PRIVATE <algorithm> <array> <functional> <map> <memory>
    <optional> <set> <span> <stdexcept> <string> <vector> ${ARGN})
endfunction()

function(plumbline_without_sanitizers target)
  set_target_properties(${target} PROPERTIES PLUMBLINE_UNSANITIZED ON)
endfunction()

function(_plumbline_refuse_links target pattern)
  foreach(library IN LISTS ARGN)
    if(library MATCHES "${pattern}")
      message(FATAL_ERROR "${target} may not link ${library}: see docs/architecture.md")
    endif()
  endforeach()
endfunction()

# plumbline_add_decoder(NAME SOURCES ... [LINK ...]) makes plumbline::NAME.
function(plumbline_add_decoder name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINK")
  set(target plumbline_${name})
  _plumbline_refuse_links(${target} "^plumbline_(oracle|targets|support|engine)" ${arg_LINK})
  add_library(${target} STATIC ${arg_SOURCES})
  add_library(plumbline::${name} ALIAS ${target})
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  target_include_directories(${target} PUBLIC
    $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/decoders/include>
    $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_compile_options(${target} PRIVATE -fno-exceptions -fno-rtti)
  target_link_libraries(${target} PUBLIC ${arg_LINK})
  if(PLUMBLINE_COVERAGE)
    target_compile_options(${target} PRIVATE -fprofile-instr-generate -fcoverage-mapping)
  elseif(NOT PLUMBLINE_BUILD STREQUAL "libraries")
    plumbline_fuzzed(${target})
  endif()
  set_property(GLOBAL APPEND PROPERTY PLUMBLINE_EXPORTS ${target})
endfunction()

# plumbline_add_oracle(NAME SOURCES ... [LINK ...]) makes plumbline_oracle_NAME.
# It cannot see <plumbline/...>, so it can share no code with a decoder.
function(plumbline_add_oracle name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINK")
  set(target plumbline_oracle_${name})
  set(others ${arg_LINK})
  list(FILTER others EXCLUDE REGEX "^plumbline_oracle_")
  _plumbline_refuse_links(${target} "^plumbline" ${others})
  add_library(${target} STATIC ${arg_SOURCES})
  target_include_directories(${target} PUBLIC "${PROJECT_SOURCE_DIR}")
  target_link_libraries(${target} PUBLIC ${arg_LINK})
  plumbline_fuzzed(${target})
endfunction()

# plumbline_add_targets(SUBJECT SOURCES ... [JUDGE_SOURCES ...] [COLD_SOURCES ...]
#                       LINK ...)
# makes plumbline_targets_SUBJECT, and has a fuzzer built for each target, which
# CMake knows by its folder in corpus/SUBJECT/seeds.
# JUDGE_SOURCES only compare answers: feedback from them would slow the fuzzer
# and teach it nothing.
# COLD_SOURCES (file formats, descriptions) do not run while fuzzing, so they
# build quickly: unoptimised in a debug build, and with no fuzzer feedback.
# subject.cc, beside the caller, registers the Subject.
function(plumbline_add_targets subject)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;JUDGE_SOURCES;COLD_SOURCES;LINK")
  set(target plumbline_targets_${subject})
  add_library(${target} STATIC ${arg_SOURCES} ${arg_JUDGE_SOURCES} ${arg_COLD_SOURCES})
  target_link_libraries(${target} PUBLIC plumbline_engine ${arg_LINK})
  plumbline_fuzzed(${target})
  set_property(SOURCE ${arg_COLD_SOURCES} APPEND PROPERTY COMPILE_OPTIONS $<$<CONFIG:Debug>:-O0>)
  if(PLUMBLINE_FUZZ_ENGINE STREQUAL "libfuzzer")
    set_property(SOURCE ${arg_JUDGE_SOURCES} ${arg_COLD_SOURCES}
      APPEND PROPERTY COMPILE_OPTIONS -fno-sanitize=fuzzer-no-link)
  elseif(CMAKE_BUILD_TYPE STREQUAL "Release") # Its sources all have the same flags.
    plumbline_precompile_standard_headers(${target})
  endif()

  # A linker drops a self-registering object from an archive, so this one
  # travels as an object file.
  add_library(${target}_registration OBJECT subject.cc)
  target_link_libraries(${target}_registration PRIVATE ${target})
  add_library(plumbline_subject_${subject} INTERFACE)
  target_link_libraries(plumbline_subject_${subject} INTERFACE
    $<TARGET_OBJECTS:${target}_registration> ${target})
  add_dependencies(plumbline_subject_${subject} ${target}_registration)
  target_link_libraries(plumbline_subjects INTERFACE plumbline_subject_${subject})

  set_property(GLOBAL APPEND PROPERTY PLUMBLINE_SUBJECTS ${subject})
  set(seeds "${PROJECT_SOURCE_DIR}/corpus/${subject}/seeds")
  file(GLOB names CONFIGURE_DEPENDS RELATIVE "${seeds}" "${seeds}/${subject}_*")
  set_property(GLOBAL PROPERTY PLUMBLINE_FUZZ_TARGETS_${subject} ${names})
endfunction()

# plumbline_add_test(NAME SOURCES ... LINK ...) makes a GoogleTest program. The
# macros PLUMBLINE_SOURCE_DIR and PLUMBLINE_BINARY_DIR lead to its data.
function(plumbline_add_test name)
  if(NOT PLUMBLINE_TESTS)
    return()
  endif()
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINK")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_LINK} GTest::gmock GTest::gtest_main)
  target_compile_definitions(${name} PRIVATE
    PLUMBLINE_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
    PLUMBLINE_BINARY_DIR="${PROJECT_BINARY_DIR}")
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
    NO_PRETTY_VALUES PROPERTIES TIMEOUT 300 ENVIRONMENT "RC_PARAMS=seed=231 max_success=200")
endfunction()
