# The fuzzers need no libelf; the harness gets the readers through this list.
set(readers $<$<STREQUAL:${PLUMBLINE_BUILD},all>:plumbline::frames_linux>)

find_package(ZLIB REQUIRED)
plumbline_add_targets(frames
  SOURCES file_checks.cc heap_check.cc judge.cc laws.cc merge_check.cc ours.cc
  COLD_SOURCES suite.cc image.cc planted/bugs.cc real_memory.cc replies.cc stacks_text.cc
    walk.cc
  LINK plumbline::frames plumbline_oracle_frames ZLIB::ZLIB ${readers})
plumbline_add_kit(frames PARTS oracle_frames oracle_linetable frames linetable LINK z)

plumbline_add_test(frames_test SOURCES frames_test.cc snapshot_test.cc suite_test.cc
  LINK plumbline_subject_frames rapidcheck_gtest)
