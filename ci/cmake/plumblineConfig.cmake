# Not REQUIRED, as most of the decoders do without it.
find_package(ZLIB QUIET)
include("${CMAKE_CURRENT_LIST_DIR}/plumblineTargets.cmake")
