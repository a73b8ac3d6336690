weir_layer(api USES session)
target_include_directories(weir_api PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)

add_library(weir_library INTERFACE)
target_include_directories(weir_library INTERFACE include)
target_link_libraries(weir_library INTERFACE $<LINK_ONLY:weir_api>)
