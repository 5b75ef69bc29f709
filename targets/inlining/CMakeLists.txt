plumbline_add_targets(inlining
  SOURCES check.cc ours.cc profile_laws.cc stacks_json.cc
  PLANTED_SOURCES planted/faulty_builder.cc
  LINK plumbline::inlining plumbline::pprof plumbline_oracle_inlining)

plumbline_add_test(inlining_test SOURCES inlining_test.cc
  LINK plumbline_subject_inlining rapidcheck_gtest)
