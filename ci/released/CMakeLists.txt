# What users of each release hold: programs, and in v1/ the files that release
# 0.1.0 wrote. Add to these, and never change them.
add_executable(released_c api.c)
target_link_libraries(released_c PRIVATE plumbline::linetable)
add_test(NAME released/c_api COMMAND released_c)

add_executable(released_cc api.cc)
target_link_libraries(released_cc PRIVATE plumbline::linetable plumbline::pprof plumbline::frames_linux)
add_test(NAME released/cc_api COMMAND released_cc "${CMAKE_CURRENT_SOURCE_DIR}/v1/stacks.snapshot")
