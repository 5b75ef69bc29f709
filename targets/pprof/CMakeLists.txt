plumbline_add_targets(pprof
  SOURCES check.cc ours.cc to_model.cc planted/planted.cc
  COLD_SOURCES case.cc
  LINK plumbline::pprof plumbline_oracle_pprof)

plumbline_add_test(pprof_properties_test
  SOURCES properties_test.cc
  LINK plumbline_targets_pprof rapidcheck rapidcheck_gtest)

# Only the decoder guides the fuzzer. With the model's branches too, libFuzzer
# spends half of its time on bookkeeping.
if(PLUMBLINE_FUZZ_ENGINE STREQUAL "libfuzzer")
  target_compile_options(plumbline_oracle_pprof PRIVATE -fno-sanitize=fuzzer-no-link)
  target_compile_options(plumbline_targets_pprof PRIVATE -fno-sanitize=fuzzer-no-link)
endif()
