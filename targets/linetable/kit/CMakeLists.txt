# Each library of the kit is one archive that needs only the C++ library, so
# that users link it with one flag.
add_library(plumbline_kit_objects OBJECT user_decoder.cc)
target_link_libraries(plumbline_kit_objects PRIVATE plumbline_targets_linetable)

function(add_kit_library kind source)
  set(target plumbline_${kind}_linetable)
  add_library(${target} STATIC ${source})
  foreach(part kit_objects targets_linetable targets_linetable_cold targets_linetable_planted
      oracle_linetable engine support)
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:plumbline_${part}>)
  endforeach()
  add_library(plumbline::${kind}_linetable ALIAS ${target})
  set_target_properties(${target} PROPERTIES
    OUTPUT_NAME plumbline-${kind}-linetable EXPORT_NAME ${kind}_linetable)
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}"
    PUBLIC $<TARGET_PROPERTY:plumbline_linetable,INTERFACE_INCLUDE_DIRECTORIES>)
  target_include_directories(${target} SYSTEM PRIVATE "${PLUMBLINE_FMT_INCLUDE}")
  target_link_libraries(${target} INTERFACE stdc++ m)
  set_property(GLOBAL APPEND PROPERTY PLUMBLINE_EXPORTS ${target})
endfunction()

add_kit_library(fuzz fuzzer_entry.cc)
add_kit_library(adapter adapter_main.cc)
# Nothing in a user's own objects refers to the entry point.
target_link_options(plumbline_fuzz_linetable INTERFACE -Wl,-u,LLVMFuzzerTestOneInput)
set_property(GLOBAL APPEND PROPERTY PLUMBLINE_KITS linetable)
set_property(GLOBAL PROPERTY PLUMBLINE_KIT_LIBRARIES_linetable stdc++ m)

if(PLUMBLINE_TESTS)
  foreach(language c rust go python)
    add_test(NAME kit/template_${language} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/template_test.sh"
      "${PROJECT_BINARY_DIR}/bin/plumbline" ${language})
    set_tests_properties(kit/template_${language} PROPERTIES SKIP_RETURN_CODE 77)
  endforeach()
  if(PLUMBLINE_FUZZ_ENGINE STREQUAL "libfuzzer")
    foreach(language c rust)
      add_test(NAME kit/recipe_${language} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/recipe_test.sh"
        "${PROJECT_BINARY_DIR}/bin/plumbline" ${language} "${CMAKE_CURRENT_BINARY_DIR}")
      set_tests_properties(kit/recipe_${language} PROPERTIES SKIP_RETURN_CODE 77)
    endforeach()
  endif()
endif()
