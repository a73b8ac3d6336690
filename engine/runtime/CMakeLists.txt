weir_layer(runtime HOT USES maintenance time)
