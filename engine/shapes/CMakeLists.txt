weir_layer(shapes USES io)
