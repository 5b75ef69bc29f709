plumbline_add_decoder(frames
  SOURCES chains.cc codes.cc core.cc greenlets.cc layout.cc merge.cc objects.cc snapshot.cc
    threads.cc walker.cc
  LINK plumbline::linetable)

# The readers of live processes and core files are optional, but for the command.
if(PLUMBLINE_BUILD STREQUAL "fuzzers")
  return()
elseif(PLUMBLINE_BUILD STREQUAL "all")
  set(needed REQUIRED)
endif()
find_path(PLUMBLINE_ELF_INCLUDE gelf.h ${needed})
if(PLUMBLINE_ELF_INCLUDE AND CMAKE_SYSTEM_NAME STREQUAL "Linux")
  plumbline_add_decoder(frames_linux
    SOURCES linux/core_dump.cc linux/elf_module.cc linux/live_process.cc linux/locate.cc
      linux/mapped_file.cc linux/pause.cc linux/procfs.cc linux/search.cc linux/sleep.cc
    LINK plumbline::frames elf pthread)
  target_include_directories(plumbline_frames_linux SYSTEM PRIVATE "${PLUMBLINE_ELF_INCLUDE}")
  plumbline_add_test(frames_linux_test SOURCES linux/locate_test.cc linux/readers_test.cc
    LINK plumbline::frames_linux)
endif()
