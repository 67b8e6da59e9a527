// How the ranks on one machine share its cores.
#pragma once

#include <mpi.h>

namespace weft::mpi {

/// The cores that this rank should run threads on, counting one that several ranks may use as a
/// fraction. At least 1. Every rank of `world` calls it, with the ranks of its own `machine`.
int claim_cores(MPI_Comm world, MPI_Comm machine);

}  // namespace weft::mpi
