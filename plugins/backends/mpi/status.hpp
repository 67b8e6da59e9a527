#pragma once

#include <weft/error.hpp>

#include <mpi.h>
#include <array>

namespace weft::mpi {

inline void check(int status) {
  if (status == MPI_SUCCESS) return;
  std::array<char, MPI_MAX_ERROR_STRING> text{};
  int length = 0;
  MPI_Error_string(status, text.data(), &length);
  throw Error(concat("MPI failed: ", text.data()));
}

}  // namespace weft::mpi
