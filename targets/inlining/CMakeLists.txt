plumbline_add_targets(inlining
  SOURCES check.cc judge.cc ours.cc profile_laws.cc stacks_json.cc
  PLANTED_SOURCES planted/faulty_builder.cc
  COLD_SOURCES suite.cc
  LINK plumbline::inlining plumbline::pprof plumbline_oracle_inlining plumbline_oracle_pprof)
plumbline_add_kit(inlining LINK z
  PARTS targets_inlining_planted oracle_inlining oracle_pprof inlining pprof)

plumbline_add_test(inlining_test SOURCES inlining_test.cc
  LINK plumbline_subject_inlining rapidcheck_gtest)
