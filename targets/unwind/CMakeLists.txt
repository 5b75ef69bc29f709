# It has no fuzz target. The harness registers it, as that runs the recorder.
if(PLUMBLINE_BUILD STREQUAL "all")
  add_library(plumbline_targets_unwind STATIC judge.cc suite.cc planted/bugs.cc planted/remembered_rows.cc)
  target_link_libraries(plumbline_targets_unwind PUBLIC plumbline_engine plumbline_oracle_unwind)
  target_link_libraries(plumbline_subjects INTERFACE plumbline_targets_unwind)
endif()
