weir_layer(store USES rdf)
