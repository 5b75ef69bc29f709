plumbline_add_oracle(frames SOURCES core_file.cc furnish.cc heap.cc lay_out.cc process.cc stacks.cc
  LINK plumbline_oracle_linetable)
