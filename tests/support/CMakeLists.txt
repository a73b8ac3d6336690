weir_layer(support USES api LIBRARIES doctest::doctest)
target_compile_options(weir_support PRIVATE -O0)
