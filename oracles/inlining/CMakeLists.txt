plumbline_add_oracle(inlining SOURCES generator.cc model.cc)
