weir_layer(nats USES base LIBRARIES PkgConfig::weir_broker)
