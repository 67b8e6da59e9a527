// The MPI library in this process: its start and end, and what it allows.
#pragma once

#include <weft/abi.h>

#include <functional>
#include <string>

namespace weft::mpi {

std::string library_version();

/// Whether MPI has been started, or a launcher has started this process.
bool is_part_of_job();

/// Starts MPI, unless the host program has. MPI cannot be started twice, so it ends only at exit.
void start_library();

/// Has MPI_Finalize call `action` first, while MPI still works, whoever calls it.
void before_finalize(std::function<void()> action);

/// Why this thread may not call MPI now, or null if it may.
const char* reason_not_to_call();

/// Whether sends and receives take the memory of that device.
bool is_aware_of(weft_device device);

}  // namespace weft::mpi
