weir_layer(parser LIBRARIES Boost::headers fmt::fmt)
