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

# Marks code that runs for every fuzz input: optimised even in a debug build.
function(plumbline_hot target)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Debug>:-O1>)
endfunction()

# Marks code under test, whose branches and comparisons guide `engine`.
function(plumbline_fuzzed target engine)
  plumbline_hot(${target})
  set_target_properties(${target} PROPERTIES PLUMBLINE_GUIDES ON)
  if(engine MATCHES "libfuzzer|afl")
    set_target_properties(${target} PROPERTIES PLUMBLINE_SANITIZED ON)
    target_compile_options(${target} PRIVATE -O1 -UNDEBUG)
    # Inlined, the standard library's helpers lose most of their checks and
    # counters. The tests gain less by that than their build loses.
    if(NOT PLUMBLINE_TESTS)
      target_compile_options(${target} PRIVATE "SHELL:-mllvm -inline-threshold=600")
    endif()
    target_compile_definitions(${target} PRIVATE FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION)
  endif()
  if(engine STREQUAL "libfuzzer")
    # The stack's depth changes with its alignment, and so from run to run.
    target_compile_options(${target} PRIVATE
      -fsanitize=fuzzer-no-link -fno-sanitize-coverage=stack-depth,indirect-calls
      "-fsanitize-coverage-ignorelist=${PROJECT_SOURCE_DIR}/ci/cmake/unguided.txt")
  endif()
endfunction()

# Marks code that mostly waits, or runs once, so that a quick build is worth
# more: unoptimised, with the precompiled headers of `headers_target`.
function(plumbline_cold target headers_target)
  target_compile_options(${target} PRIVATE -fPIC ${PLUMBLINE_COLD_LEVEL})
  if(NOT target STREQUAL headers_target)
    target_precompile_headers(${target} REUSE_FROM ${headers_target})
  endif()
endfunction()

function(plumbline_add_precompiled_headers target)
  file(CONFIGURE OUTPUT empty.cc CONTENT "")
  add_library(${target} OBJECT "${CMAKE_CURRENT_BINARY_DIR}/empty.cc")
  target_link_libraries(${target} PRIVATE plumbline_support)
  target_precompile_headers(${target} PRIVATE <set> <span> <fmt/core.h> <support/json_value.h> ${ARGN})
  plumbline_cold(${target} ${target})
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
    plumbline_fuzzed(${target} "${PLUMBLINE_FUZZ_ENGINE}")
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
  plumbline_hot(${target})
endfunction()

# plumbline_add_targets(SUBJECT SOURCES ... [PLANTED_SOURCES ...] [COLD_SOURCES ...] LINK ...)
# makes plumbline_targets_SUBJECT, and has a fuzzer built for each target, which
# CMake knows by its folder in corpus/SUBJECT/seeds.
# SOURCES run for each input. PLANTED_SOURCES also guide the fuzzers, as a decoder
# does. COLD_SOURCES are file formats, descriptions and the like.
# subject.cc, beside the caller, registers the Subject.
function(plumbline_add_targets subject)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PLANTED_SOURCES;COLD_SOURCES;LINK")
  set(target plumbline_targets_${subject})
  add_library(${target} STATIC ${arg_SOURCES})
  target_link_libraries(${target} PUBLIC plumbline_engine ${arg_LINK})
  plumbline_hot(${target})
  foreach(kind PLANTED COLD)
    if(arg_${kind}_SOURCES)
      string(TOLOWER ${target}_${kind} part)
      add_library(${part} OBJECT ${arg_${kind}_SOURCES})
      target_link_libraries(${part} PRIVATE plumbline_engine ${arg_LINK})
      target_sources(${target} PRIVATE $<TARGET_OBJECTS:${part}>)
    endif()
  endforeach()
  if(arg_PLANTED_SOURCES)
    plumbline_fuzzed(${target}_planted "${PLUMBLINE_FUZZ_ENGINE}")
  endif()
  if(arg_COLD_SOURCES)
    plumbline_cold(${target}_cold plumbline_headers)
  endif()

  # A linker drops a self-registering object from an archive, so this one
  # travels as an object file.
  add_library(${target}_registration OBJECT subject.cc)
  target_link_libraries(${target}_registration PRIVATE ${target})
  plumbline_cold(${target}_registration plumbline_headers)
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

# plumbline_add_kit(SUBJECT PARTS ... [LINK ...]) makes plumbline::fuzz_SUBJECT and
# plumbline::adapter_SUBJECT from kit.cc, beside the caller. Each is one archive,
# which has the objects of the targets plumbline_PART too.
function(plumbline_add_kit subject)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "PARTS;LINK")
  add_library(plumbline_kit_${subject} OBJECT kit.cc)
  target_link_libraries(plumbline_kit_${subject} PRIVATE plumbline_targets_${subject})
  foreach(kind fuzz adapter)
    set(target plumbline_${kind}_${subject})
    add_library(${target} STATIC)
    foreach(part kit_${kind} kit_${subject} targets_${subject} targets_${subject}_registration
        targets_${subject}_cold ${arg_PARTS} engine support)
      if(TARGET plumbline_${part} OR NOT part MATCHES "_cold$")
        target_sources(${target} PRIVATE $<TARGET_OBJECTS:plumbline_${part}>)
      endif()
    endforeach()
    add_library(plumbline::${kind}_${subject} ALIAS ${target})
    set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX
      OUTPUT_NAME plumbline-${kind}-${subject} EXPORT_NAME ${kind}_${subject})
    target_include_directories(${target}
      PUBLIC $<TARGET_PROPERTY:plumbline_linetable,INTERFACE_INCLUDE_DIRECTORIES>)
    target_link_libraries(${target} INTERFACE ${arg_LINK} stdc++ m)
    set_property(GLOBAL APPEND PROPERTY PLUMBLINE_EXPORTS ${target})
  endforeach()
  # Nothing in a user's own objects refers to the entry point.
  target_link_options(plumbline_fuzz_${subject} INTERFACE -Wl,-u,LLVMFuzzerTestOneInput)
  set_property(GLOBAL APPEND PROPERTY PLUMBLINE_KITS ${subject})
  set_property(GLOBAL PROPERTY PLUMBLINE_KIT_LIBRARIES_${subject} ${arg_LINK} stdc++ m)
endfunction()

# plumbline_add_test(NAME [OPTIMISED] SOURCES ... LINK ...) makes a GoogleTest program. The
# macros PLUMBLINE_SOURCE_DIR and PLUMBLINE_BINARY_DIR lead to its data.
function(plumbline_add_test name)
  if(NOT PLUMBLINE_TESTS)
    return()
  endif()
  cmake_parse_arguments(PARSE_ARGV 1 arg OPTIMISED "" "SOURCES;LINK")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE ${arg_LINK} GTest::gmock GTest::gtest_main)
  if(TARGET plumbline_test_headers AND NOT arg_OPTIMISED)
    plumbline_cold(${name} plumbline_test_headers)
    target_link_libraries(${name} PRIVATE plumbline_support)
  endif()
  target_compile_definitions(${name} PRIVATE
    PLUMBLINE_SOURCE_DIR="${PROJECT_SOURCE_DIR}"
    PLUMBLINE_BINARY_DIR="${PROJECT_BINARY_DIR}")
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
    NO_PRETTY_VALUES PROPERTIES TIMEOUT 300 ENVIRONMENT "RC_PARAMS=seed=231 max_success=200")
endfunction()
