# In the order of their dependencies.
foreach(layer base rdf store expr)
  add_subdirectory(${layer})
endforeach()
