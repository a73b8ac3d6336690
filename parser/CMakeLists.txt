weir_layer(parser HOT LIBRARIES Boost::headers fmt::fmt)
