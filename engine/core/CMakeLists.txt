weir_layer(core USES inspect shapes)

file(GLOB entailments CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/entailment/*.rq)
file(GLOB rules CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/rules/*.rq)
weir_embed(weir_core entailmentLibraries ${entailments})
weir_embed(weir_core ruleLibraries ${rules})
