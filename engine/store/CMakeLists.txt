weir_layer(store HOT USES rdf)
