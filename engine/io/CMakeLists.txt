weir_layer(io USES ruleset LIBRARIES PkgConfig::weir_compression PkgConfig::weir_formats simdjson::simdjson Threads::Threads)
