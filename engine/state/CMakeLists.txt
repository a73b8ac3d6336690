weir_layer(state USES base LIBRARIES PkgConfig::weir_database)
