// The choices that a run makes before it allocates anything.
#pragma once

#include <weft/sdk/context.hpp>
#include <weft/sdk/ranks/partition.hpp>

#include <poisson/arguments.hpp>
#include <poisson/problem/region.hpp>

namespace weft::poisson {

/// Throws InputError for an option that the method cannot honour.
void check_options(const Arguments& arguments);

struct Plan {
  Plan(const Arguments& arguments, const Region& region, Context& context, bool shares_host_memory);

  Partition partition;  ///< Of the box's rows.
  Sweep sweep;
  Index turns_per_exchange;  ///< Of the sweeps; 0 if there is nobody to exchange with.
  Index halo;
  Interval input_rows;   ///< The rows that this rank reads.
  Interval output_rows;  ///< The rows of the target that this rank returns, on the box's canvas.
  Index bytes;           ///< An upper bound on this rank's memory.
};

}  // namespace weft::poisson
