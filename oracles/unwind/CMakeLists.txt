if(PLUMBLINE_BUILD STREQUAL "all")
  plumbline_add_oracle(unwind SOURCES shadow_stack.cc tables.cc LINK dw)
endif()
