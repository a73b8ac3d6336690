weir_layer(compose USES session)
