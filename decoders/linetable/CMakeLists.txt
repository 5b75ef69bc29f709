set(sources avx2.cc c_api.cc entry_reader.cc index.cc lookup.cc neon.cc)
plumbline_add_decoder(linetable SOURCES ${sources})
set_target_properties(plumbline_linetable PROPERTIES OUTPUT_NAME plumbline)

if(PLUMBLINE_INSTALL)
  add_library(plumbline_shared SHARED $<TARGET_OBJECTS:plumbline_linetable>)
  add_library(plumbline::shared ALIAS plumbline_shared)
  target_include_directories(plumbline_shared INTERFACE
    $<TARGET_PROPERTY:plumbline_linetable,INTERFACE_INCLUDE_DIRECTORIES>)
  target_link_options(plumbline_shared PRIVATE -Wl,--as-needed -Wl,-z,now)
  set_target_properties(plumbline_shared PROPERTIES OUTPUT_NAME plumbline EXPORT_NAME shared
    VERSION ${PROJECT_VERSION} SOVERSION 0)
  set_property(GLOBAL APPEND PROPERTY PLUMBLINE_EXPORTS plumbline_shared)
endif()
