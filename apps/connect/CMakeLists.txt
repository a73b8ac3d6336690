weir_layer(connect USES common LIBRARIES PkgConfig::weir_broker PkgConfig::weir_formats)
