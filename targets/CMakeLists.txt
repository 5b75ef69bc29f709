add_library(plumbline_engine STATIC engine/crash.cc engine/crash_stack.cc engine/finding.cc
  engine/planted.cc engine/record_mutator.cc engine/regression.cc
  engine/serve.cc engine/shrink.cc engine/subject.cc)
target_link_libraries(plumbline_engine PUBLIC plumbline_support)
plumbline_cold(plumbline_engine plumbline_headers)
plumbline_add_test(engine_test SOURCES engine/crash_test.cc engine/laws_test.cc LINK plumbline_engine)

# Links every subject, registered.
add_library(plumbline_subjects INTERFACE)
plumbline_add_subjects(targets)
