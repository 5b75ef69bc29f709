plumbline_add_decoder(inlining SOURCES builder.cc)
target_include_directories(plumbline_inlining PRIVATE "${PROJECT_SOURCE_DIR}")

if(PLUMBLINE_TESTS)
  # Only headers are tested, so they can have the fuzzers' fixed key.
  plumbline_add_test(inlining_tables_test SOURCES frame_table_test.cc ../support/support_test.cc)
  target_include_directories(inlining_tables_test PRIVATE "${PROJECT_SOURCE_DIR}")
  target_compile_definitions(inlining_tables_test PRIVATE FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION)
endif()
