# The program sees nothing but the public header.
add_executable(weir main.cpp)
weir_settings(weir)
target_link_libraries(weir PRIVATE weir_library)
set_target_properties(weir PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
