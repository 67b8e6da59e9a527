add_unit(algorithms/poisson mask plan region)
