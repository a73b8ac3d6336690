weir_layer(runtime USES time)
