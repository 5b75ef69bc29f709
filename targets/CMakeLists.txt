add_library(plumbline_engine STATIC
  conformance/cases.cc conformance/diagnosis.cc conformance/serve.cc conformance/suite.cc
  engine/finding.cc engine/input_case.cc engine/regression.cc engine/shrink.cc engine/subject.cc
  fuzzing/crash.cc fuzzing/crash_stack.cc fuzzing/record_mutator.cc)
target_link_libraries(plumbline_engine PUBLIC plumbline_support)
# For plumbline_kit.h.
target_include_directories(plumbline_engine PUBLIC "${PROJECT_SOURCE_DIR}/decoders/include")
plumbline_cold(plumbline_engine plumbline_headers)
plumbline_add_test(engine_test SOURCES fuzzing/crash_test.cc engine/laws_test.cc LINK plumbline_engine)

# The two ends of a kit, which plumbline_add_kit joins to a subject.
foreach(kind fuzz adapter)
  add_library(plumbline_kit_${kind} OBJECT conformance/kit.cc conformance/kit_${kind}_entry.cc)
  target_link_libraries(plumbline_kit_${kind} PRIVATE plumbline_engine)
endforeach()
plumbline_cold(plumbline_kit_adapter plumbline_headers)
plumbline_hot(plumbline_kit_fuzz)

# Links every subject, registered.
add_library(plumbline_subjects INTERFACE)
plumbline_add_subjects(targets)
plumbline_add_test(planted_test SOURCES engine/planted_test.cc LINK plumbline_subjects)
