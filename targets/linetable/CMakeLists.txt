plumbline_add_targets(linetable
  SOURCES check.cc fuzz_input.cc ours.cc questions.cc request.cc
  PLANTED_SOURCES planted/faulty_decoder.cc
  COLD_SOURCES example.cc planted/bugs.cc recorded.cc suite.cc table_case.cc
  LINK plumbline::linetable plumbline_oracle_linetable)
plumbline_add_kit(linetable PARTS targets_linetable_planted oracle_linetable linetable)

plumbline_add_test(linetable_test SOURCES linetable_test.cc
  LINK plumbline_targets_linetable rapidcheck_gtest)
plumbline_add_test(linetable_paths_test SOURCES paths_test.cc
  LINK plumbline::linetable plumbline_oracle_linetable)

if(PLUMBLINE_TESTS)
  foreach(language c rust go python)
    add_test(NAME kit/template_${language} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/template_test.sh"
      "${PROJECT_BINARY_DIR}/bin/plumbline" ${language})
    set_tests_properties(kit/template_${language} PROPERTIES SKIP_RETURN_CODE 77)
  endforeach()
  if(PLUMBLINE_FUZZ_ENGINE STREQUAL "libfuzzer")
    foreach(language c rust)
      add_test(NAME kit/recipe_${language} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/recipe_test.sh"
        "${PROJECT_BINARY_DIR}/bin/plumbline" ${language} "${CMAKE_CURRENT_BINARY_DIR}")
      set_tests_properties(kit/recipe_${language} PROPERTIES SKIP_RETURN_CODE 77)
    endforeach()
  endif()

  # Its own optimised copy of the decoder and the model: under sanitizers, 67
  # million tables would take many minutes. Guard pages stand in for ASan.
  get_target_property(decoder_sources plumbline_linetable SOURCES)
  list(TRANSFORM decoder_sources PREPEND "${PROJECT_SOURCE_DIR}/decoders/linetable/")
  get_target_property(oracle_sources plumbline_oracle_linetable SOURCES)
  list(TRANSFORM oracle_sources PREPEND "${PROJECT_SOURCE_DIR}/oracles/linetable/")
  plumbline_add_test(linetable_optimised_test OPTIMISED SOURCES optimised_test.cc ${decoder_sources}
    ${oracle_sources})
  plumbline_without_sanitizers(linetable_optimised_test)
  target_compile_options(linetable_optimised_test PRIVATE -O2)
  target_include_directories(linetable_optimised_test PRIVATE
    "${PROJECT_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}/decoders/include")
endif()
