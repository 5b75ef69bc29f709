plumbline_add_oracle(frames SOURCES core_file.cc heap.cc lay_out.cc process.cc stacks.cc)
