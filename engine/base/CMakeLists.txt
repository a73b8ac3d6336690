weir_layer(base USES parser)
