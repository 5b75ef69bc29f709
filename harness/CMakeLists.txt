# Every source below here is part of the harness. They are objects, not an
# archive, because some register themselves.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
set(tests ${sources})
list(FILTER sources EXCLUDE REGEX "_test\\.cc$")
list(FILTER tests INCLUDE REGEX "_test\\.cc$")

add_library(plumbline_harness OBJECT ${sources})
target_link_libraries(plumbline_harness PUBLIC plumbline_subjects plumbline_read_text)
find_package(Threads REQUIRED)
target_link_libraries(plumbline_harness PUBLIC Threads::Threads)
find_library(PLUMBLINE_DW_LIBRARY dw REQUIRED)
find_library(PLUMBLINE_ELF_LIBRARY elf REQUIRED)
target_link_libraries(plumbline_harness PUBLIC "${PLUMBLINE_DW_LIBRARY}" "${PLUMBLINE_ELF_LIBRARY}")
# The harness waits on other programs; a quicker build is worth more here.
target_compile_options(plumbline_harness PRIVATE $<$<CONFIG:Release>:-O0>)

plumbline_precompile_standard_headers(plumbline_harness <nlohmann/json.hpp>)

if(tests)
  plumbline_add_test(harness_test SOURCES ${tests} LINK plumbline_harness)
endif()
