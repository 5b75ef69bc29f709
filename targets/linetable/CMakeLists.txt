plumbline_add_targets(linetable
  SOURCES planted/faulty_decoder.cc
  JUDGE_SOURCES check.cc fuzz_input.cc ours.cc request.cc
  COLD_SOURCES adapter.cc conventions.cc planted/known_faults.cc python_version.cc
    table_case.cc
  LINK plumbline::linetable plumbline_oracle_linetable
  FUZZ_TARGETS
    linetable_py27_raw linetable_py27_structured
    linetable_py36_raw linetable_py36_structured
    linetable_py310_raw linetable_py310_structured
    linetable_py311_raw linetable_py311_structured
    linetable_kit)
