# In the order of their dependencies.
foreach(layer base rdf store expr plan ruleset rete maintenance time runtime io shapes inspect core api)
  add_subdirectory(${layer})
endforeach()
