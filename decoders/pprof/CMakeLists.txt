find_package(ZLIB)
find_path(PLUMBLINE_PROTOZERO_INCLUDE protozero/varint.hpp)
if(NOT ZLIB_FOUND OR NOT PLUMBLINE_PROTOZERO_INCLUDE)
  # Users of the other decoders need neither package.
  set(level FATAL_ERROR)
  if(PLUMBLINE_BUILD STREQUAL "libraries")
    set(level STATUS)
  endif()
  message(${level} "plumbline::pprof needs zlib and protozero, so it cannot be built")
  return()
endif()

plumbline_add_decoder(pprof
  SOURCES builder.cc errors.cc finish.cc from_inlining.cc gzip.cc merged_header.cc
    merged_types.cc merger.cc outline.cc reader.cc references.cc symbolize.cc writer.cc
  LINK plumbline::inlining ZLIB::ZLIB)
target_include_directories(plumbline_pprof PRIVATE "${PROJECT_SOURCE_DIR}")
target_include_directories(plumbline_pprof SYSTEM PRIVATE "${PLUMBLINE_PROTOZERO_INCLUDE}")
# protozero reports a bad varint by throwing. The reader catches it.
target_compile_options(plumbline_pprof PRIVATE -fexceptions -frtti)

plumbline_add_test(pprof_memory_test SOURCES memory_test.cc LINK plumbline::pprof)
