# Sets `mpiexec` to the command that the tests start ranks with.

# Open MPI has to be told to take any number of ranks, and to use shared memory alone.
set(mpiexec ${MPIEXEC_EXECUTABLE})
execute_process(COMMAND "${mpiexec}" --version OUTPUT_VARIABLE mpi_version ERROR_QUIET)
if(mpi_version MATCHES "(Open MPI|OpenRTE)\\) ([0-9]+)")
  string(APPEND mpiexec " --allow-run-as-root --oversubscribe --mca pml ob1")
  if(CMAKE_MATCH_2 LESS 5)
    string(APPEND mpiexec " --quiet --mca btl self,vader --mca oob_tcp_if_include lo"
      " --mca odls_base_sigkill_timeout 0")
  else()
    string(APPEND mpiexec " --mca btl self,sm")
  endif()
endif()
