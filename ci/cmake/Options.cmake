# What to build, and the flags that every target of this project gets.

if(PROJECT_IS_TOP_LEVEL)
  set(default_build all)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
  endif()
  option(BUILD_TESTING "Build the tests" ON)
else()
  set(default_build libraries)
endif()

set(PLUMBLINE_BUILD ${default_build} CACHE STRING
  "libraries; fuzzers (adds the fuzzers and the kit); or all (adds the command)")
set(PLUMBLINE_FUZZ_ENGINE "" CACHE STRING
  "Link the fuzzers in this tree with: libfuzzer, afl or external ($LIB_FUZZING_ENGINE)")
option(PLUMBLINE_CLANG_FUZZERS
  "With no engine, still build sanitized fuzzers if clang is there" ON)
option(PLUMBLINE_SANITIZE "Build with ASan and UBSan" OFF)
option(PLUMBLINE_PORTABLE "Make small programs that need only the C library" OFF)
option(PLUMBLINE_COVERAGE "Build the decoders for llvm-cov" OFF)
option(PLUMBLINE_WERROR "Treat warnings as errors" OFF)
option(PLUMBLINE_INSTALL "Generate install rules" ${PROJECT_IS_TOP_LEVEL})

if(NOT PLUMBLINE_BUILD MATCHES "^(libraries|fuzzers|all)$")
  message(FATAL_ERROR "PLUMBLINE_BUILD is '${PLUMBLINE_BUILD}': use libraries, fuzzers or all")
endif()

set(PLUMBLINE_TESTS OFF)
if(PROJECT_IS_TOP_LEVEL AND BUILD_TESTING AND PLUMBLINE_BUILD STREQUAL "all")
  set(PLUMBLINE_TESTS ON)
  enable_testing()
  find_package(GTest REQUIRED)
  find_package(rapidcheck REQUIRED)
  include(GoogleTest)
endif()

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)

# The build tree has the installed layout, so programs find their files the
# same way in both.
set(PLUMBLINE_LIBEXEC "${PROJECT_BINARY_DIR}/libexec/plumbline" CACHE PATH
  "Where the fuzzers are written")
mark_as_advanced(PLUMBLINE_LIBEXEC)

add_compile_options(-Wall -Wextra -Wshadow -Wconversion -Wno-sign-conversion
  -Wno-missing-field-initializers $<$<BOOL:${PLUMBLINE_WERROR}>:-Werror>)

# Clang 19 warns of a function that libstdc++'s own stable_sort calls. This
# takes only libstdc++'s marks off.
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 19)
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-U__DEPRECATED>)
endif()

if(PROJECT_IS_TOP_LEVEL)
  add_compile_options(-ffunction-sections -fdata-sections)
  # OSS-Fuzz finds the sources by the paths in the programs.
  if(NOT PLUMBLINE_FUZZ_ENGINE STREQUAL "external")
    add_compile_options(
      "-ffile-prefix-map=${PROJECT_SOURCE_DIR}/=" "-ffile-prefix-map=${PROJECT_BINARY_DIR}=.")
  endif()
  add_link_options(-Wl,--gc-sections)
  # Line tables are all that a sanitizer's report needs, and they build faster.
  set(CMAKE_C_FLAGS_DEBUG -g1)
  set(CMAKE_CXX_FLAGS_DEBUG -g1)
  set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
  find_program(PLUMBLINE_LLD ld.lld)
  if(PLUMBLINE_LLD AND NOT PLUMBLINE_FUZZ_ENGINE STREQUAL "external")
    add_link_options(-fuse-ld=lld)
  endif()
endif()

# Code that mostly waits is worth a quick build, unless it is to be downloaded.
set(PLUMBLINE_COLD_LEVEL -O0)
if(PLUMBLINE_PORTABLE)
  set(PLUMBLINE_COLD_LEVEL -Os)
  set(ZLIB_USE_STATIC_LIBS ON)
  # The C++ library goes last, so that the fuzzers keep their own allocator.
  add_link_options(-nostdlib++ -static-libgcc -Wl,-Bstatic)
  string(APPEND CMAKE_CXX_STANDARD_LIBRARIES " -lstdc++ -llzma -lbz2 -Wl,-Bdynamic")
  string(APPEND CMAKE_C_STANDARD_LIBRARIES " -Wl,-Bdynamic")
endif()

# A target opts out of a sanitized build, or into the sanitizers in a plain one.
# Code under test is always sanitized for an engine of ours, so programs in such
# a tree link the sanitizers' runtime.
set(sanitized "$<BOOL:$<TARGET_PROPERTY:PLUMBLINE_SANITIZED>>")
set(not_exempt "$<NOT:$<BOOL:$<TARGET_PROPERTY:PLUMBLINE_UNSANITIZED>>>")
if(PLUMBLINE_SANITIZE)
  set(sanitized "${not_exempt}")
endif()
set(links_runtime "${sanitized}")
if(PLUMBLINE_FUZZ_ENGINE MATCHES "libfuzzer|afl")
  set(links_runtime "${not_exempt}")
endif()
# These checks need RTTI, which the decoders are built without.
set(needs_rtti vptr)
if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  set(needs_rtti "vptr$<COMMA>function")
endif()
# Without no-recover, UBSan reports a signed overflow and exits 0.
add_compile_options(
  "$<${sanitized}:-fsanitize=address,undefined;-fno-sanitize-recover=all;-fno-sanitize=${needs_rtti}>"
  "$<${sanitized}:-g1;-fno-omit-frame-pointer;-D_GLIBCXX_ASSERTIONS>")
add_link_options("$<${links_runtime}:-fsanitize=address,undefined>")
if(PLUMBLINE_FUZZ_ENGINE STREQUAL "external")
  # OSS-Fuzz's `undefined` has this check, and no other that needs RTTI.
  add_compile_options(-fno-sanitize=vptr)
  # A report from two checks that were merged has no line.
  include(CheckCXXCompilerFlag)
  check_cxx_compiler_flag(-fno-sanitize-merge PLUMBLINE_HAS_SANITIZE_MERGE)
  add_compile_options($<$<BOOL:${PLUMBLINE_HAS_SANITIZE_MERGE}>:-fno-sanitize-merge>)
endif()

# Only code under test guides an engine: see plumbline_fuzzed. AFL++'s compiler
# and OSS-Fuzz's flags would instrument everything.
set(unguided "$<NOT:$<BOOL:$<TARGET_PROPERTY:PLUMBLINE_GUIDES>>>")
if(CMAKE_CXX_COMPILER MATCHES "afl-[^/]*$")
  add_compile_options("$<${unguided}:--afl-noopt>")
elseif(CMAKE_CXX_FLAGS MATCHES "-fsanitize=fuzzer-no-link")
  add_compile_options("$<${unguided}:-fno-sanitize=fuzzer-no-link>")
endif()
if(PLUMBLINE_COVERAGE)
  add_link_options(-fprofile-instr-generate)
endif()
if(PLUMBLINE_FUZZ_ENGINE STREQUAL "afl")
  # CmpLog goes into the one binary, which afl-fuzz is given with `-c 0`.
  set(CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env AFL_QUIET=1 AFL_LLVM_CMPLOG=1)
  set(CMAKE_CXX_LINKER_LAUNCHER ${CMAKE_CXX_COMPILER_LAUNCHER})
endif()
