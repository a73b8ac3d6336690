weir_layer(rdf USES base)
