add_library(plumbline_engine STATIC
  engine/finding.cc engine/record_mutator.cc engine/regression.cc engine/shrink.cc
  engine/subject.cc)
target_link_libraries(plumbline_engine PUBLIC plumbline_support)

# Links every subject, registered.
add_library(plumbline_subjects INTERFACE)
plumbline_add_subjects(targets)
