weir_layer(exchange USES io nats)
