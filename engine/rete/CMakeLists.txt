weir_layer(rete HOT USES plan)
