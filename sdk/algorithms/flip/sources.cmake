add_unit(algorithms/flip arguments body checkpoint cube_table flip flow lattice mesh/distances
  mesh/hollows mesh/parts mesh/tree outputs preview scene seeding track)
target_sources(weft_sdk PRIVATE algorithms/flip/on_cpu.cpp) # Linked only where it is asked for.
