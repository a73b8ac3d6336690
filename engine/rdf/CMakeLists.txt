weir_layer(rdf HOT USES base LIBRARIES cctz::cctz PkgConfig::weir_geometry)
