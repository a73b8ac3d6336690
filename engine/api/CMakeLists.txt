weir_layer(api USES server)
target_include_directories(weir_api PUBLIC include)

# The program takes the library statically, and sees only its public header.
add_library(weir_library INTERFACE)
target_include_directories(weir_library INTERFACE include)
target_link_libraries(weir_library INTERFACE $<LINK_ONLY:weir_api>)

# What other projects link to. It exports nothing but the public header, and asks them for no other library.
add_library(weir_shared SHARED $<TARGET_OBJECTS:weir_api>)
add_library(weir::weir ALIAS weir_shared)
weir_settings(weir_shared)
target_link_libraries(weir_shared PRIVATE weir_server)
target_link_options(weir_shared PRIVATE LINKER:--exclude-libs,ALL)
target_include_directories(weir_shared INTERFACE $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
set_target_properties(weir_shared PROPERTIES OUTPUT_NAME weir EXPORT_NAME weir VERSION ${PROJECT_VERSION} SOVERSION 0)
