plumbline_add_decoder(pclntab SOURCES c_api.cc image.cc index.cc module.cc table.cc
  LINK plumbline::inlining)
target_include_directories(plumbline_pclntab PRIVATE "${PROJECT_SOURCE_DIR}")
