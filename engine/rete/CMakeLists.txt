weir_layer(rete USES plan)
