weir_layer(expr HOT USES rdf LIBRARIES PkgConfig::weir_text)
