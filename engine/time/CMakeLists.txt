weir_layer(time HOT USES rete ruleset)
