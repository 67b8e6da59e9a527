add_unit(algorithms/poisson erased mask plan region)
