weir_layer(expr USES rdf LIBRARIES PkgConfig::weir_text)
