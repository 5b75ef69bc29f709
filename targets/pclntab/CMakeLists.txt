find_package(ZLIB REQUIRED)
plumbline_add_targets(pclntab
  SOURCES check.cc ours.cc runtime_report.cc
  PLANTED_SOURCES planted/faulty_table.cc
  COLD_SOURCES binary_case.cc suite.cc
  LINK plumbline::pclntab plumbline_oracle_pclntab ZLIB::ZLIB)
plumbline_add_kit(pclntab PARTS targets_pclntab_planted oracle_pclntab pclntab LINK z)

plumbline_add_test(pclntab_test SOURCES pclntab_test.cc
  LINK plumbline_subject_pclntab rapidcheck_gtest)

if(PLUMBLINE_BUILD STREQUAL "all")
  add_executable(pclntab_cut_vector EXCLUDE_FROM_ALL cut_vector_main.cc)
  target_link_libraries(pclntab_cut_vector PRIVATE plumbline_subject_pclntab)
endif()
