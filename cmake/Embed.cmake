# weir_embed(TARGET SYMBOL FILE...) defines weir::engine::SYMBOL(), which gives each file's stem and text.
function(weir_embed target symbol)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${symbol}.cpp)
  add_custom_command(OUTPUT ${output} DEPENDS ${ARGN} ${CMAKE_CURRENT_FUNCTION_LIST_FILE} VERBATIM
                     COMMAND ${CMAKE_COMMAND} -DOUTPUT=${output} -DSYMBOL=${symbol} "-DFILES=${ARGN}"
                             -P ${CMAKE_CURRENT_FUNCTION_LIST_FILE})
  target_sources(${target} PRIVATE ${output})
endfunction()

if(CMAKE_SCRIPT_MODE_FILE)
  set(code "#include \"engine/base/embedded.hpp\"\nnamespace weir::engine {\nEmbeddedFiles ${SYMBOL}() {\n  return {\n")
  foreach(file IN LISTS FILES)
    file(READ ${file} text)
    get_filename_component(stem ${file} NAME_WLE)
    string(APPEND code "    {\"${stem}\", R\"embedded(${text})embedded\"},\n")
  endforeach()
  file(WRITE ${OUTPUT} "${code}  };\n}\n}\n")
endif()
