find_package(ZLIB REQUIRED)
plumbline_add_oracle(pprof
  SOURCES decode.cc encode.cc generator.cc merge.cc reconcile.cc render.cc
  LINK ZLIB::ZLIB)
