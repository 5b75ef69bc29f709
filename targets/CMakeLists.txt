add_library(plumbline_engine STATIC engine/course.cc engine/course_diagnosis.cc
  engine/course_protocol.cc engine/course_question.cc engine/crash.cc engine/crash_stack.cc engine/finding.cc engine/kit_reply.cc
  engine/planted.cc engine/record_mutator.cc engine/regression.cc
  engine/serve.cc engine/shrink.cc engine/subject.cc)
target_link_libraries(plumbline_engine PUBLIC plumbline_support)
# For plumbline_kit.h.
target_include_directories(plumbline_engine PUBLIC "${PROJECT_SOURCE_DIR}/decoders/include")
plumbline_cold(plumbline_engine plumbline_headers)
plumbline_add_test(engine_test SOURCES engine/crash_test.cc engine/laws_test.cc LINK plumbline_engine)

# The two ends of a kit, which plumbline_add_kit joins to a subject.
foreach(kind fuzz adapter)
  add_library(plumbline_kit_${kind} OBJECT engine/kit_${kind}_entry.cc)
  target_link_libraries(plumbline_kit_${kind} PRIVATE plumbline_engine)
  plumbline_cold(plumbline_kit_${kind} plumbline_headers)
endforeach()

# Links every subject, registered.
add_library(plumbline_subjects INTERFACE)
plumbline_add_subjects(targets)
