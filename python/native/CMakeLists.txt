weir_layer(native USES api LIBRARIES pybind11::headers Python::Module)
target_compile_definitions(weir_native PRIVATE WEIR_VERSION="${PROJECT_VERSION}")

# The module has the engine inside, and exports only its entry point.
Python_add_library(weir_python MODULE WITH_SOABI $<TARGET_OBJECTS:weir_native>)
target_link_libraries(weir_python PRIVATE weir_api)
target_link_options(weir_python PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(weir_python PROPERTIES OUTPUT_NAME _native LINKER_LANGUAGE CXX)
