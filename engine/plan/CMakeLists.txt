weir_layer(plan USES store expr)
