weir_layer(http USES base)
