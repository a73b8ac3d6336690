# In the order of their dependencies.
foreach(layer base rdf store expr plan rete time runtime)
  add_subdirectory(${layer})
endforeach()
