plumbline_add_decoder(inlining SOURCES builder.cc)
target_include_directories(plumbline_inlining PRIVATE "${PROJECT_SOURCE_DIR}")
