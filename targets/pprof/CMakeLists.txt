plumbline_add_targets(pprof
  SOURCES check.cc judge.cc ours.cc planted/planted.cc
  COLD_SOURCES suite.cc near_pairs.cc
  LINK plumbline::pprof plumbline_oracle_pprof)
plumbline_add_kit(pprof PARTS oracle_pprof inlining pprof LINK z)

plumbline_add_test(pprof_properties_test
  SOURCES properties_test.cc
  LINK plumbline_targets_pprof rapidcheck rapidcheck_gtest)
