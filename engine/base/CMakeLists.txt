weir_layer(base USES parser LIBRARIES Threads::Threads)
