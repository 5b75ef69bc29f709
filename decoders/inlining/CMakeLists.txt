plumbline_add_decoder(inlining SOURCES builder.cc)
