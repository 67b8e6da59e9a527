#include <poisson/plan.hpp>

#include <poisson/box/memory.hpp>
#include <poisson/lists/storage.hpp>

#include <limits>

namespace weft::poisson {
namespace {

/// A node of a list takes about as much time and memory as this many pixels of a box.
Index cost_of_node(const Problem& problem) { return problem.channels == 1 ? 8 : 3; }

/// Coarse leaves keep to one level only of 8 bits. Nor do they know of cuts, which a leaf could
/// span.
bool admits_coarse_leaves(const Problem& problem) {
  return problem.has_smooth_membrane() && problem.target.image.holds<std::uint8_t>() &&
         !problem.region.has_cuts;
}

std::optional<Hierarchy> choose_lists(const Problem& problem, const Arguments& arguments,
                                      Index leaf_distance) {
  const Region& region = problem.region;
  const Index unknowns = region.unknowns.size();
  if (arguments.method != Method::multigrid || !region.islands.empty() || unknowns == 0 ||
      unknowns > std::numeric_limits<Node>::max() / 64)
    return std::nullopt;

  // Each end of a run has a band of nodes beside it.
  const Index least_nodes = std::ssize(region.unknowns.runs()) * 4 * leaf_distance;
  if (admits_coarse_leaves(problem) && cost_of_node(problem) * least_nodes < unknowns) {
    Hierarchy hierarchy(region, leaf_distance);
    if (hierarchy.has_coarse_leaves() &&
        cost_of_node(problem) * hierarchy.all_nodes().size() < unknowns)
      return hierarchy;
  }
  // A box is stored with margins, and a small one costs next to nothing.
  const Index box = (region.width + 32) * (region.height + 6);
  if (box > 2 * cost_of_node(problem) * unknowns + 4096) return Hierarchy(region, 0);
  return std::nullopt;
}

/// A tolerance of 1 has a margin for masks that only a few known pixels hold, and otherwise leaves
/// an error of about a 160th of a level. Coarse leaves add an error of their own. OpenCV's problem
/// is a rectangle, and its own result is truncated.
double choose_tolerance(const Problem& problem, const Arguments& arguments,
                        bool has_coarse_leaves) {
  if (arguments.weights) return 16;
  if (problem.region.has_free_boundary || !problem.edited().image.holds<std::uint8_t>()) return 1;
  return has_coarse_leaves ? 4 : 8;
}

}  // namespace

Plan::Plan(const Problem& problem, const Arguments& arguments, Communicator& communicator,
           Index leaf_distance)
    : region(problem.region),
      decomposition(arguments, problem, communicator),
      screening(problem.screening()),
      hierarchy(choose_lists(problem, arguments, leaf_distance)),
      tolerance(choose_tolerance(problem, arguments, has_coarse_leaves())) {}

bool Plan::suits(const Problem& problem) const {
  return screening == problem.screening() && decomposition.shape.channels == problem.channels &&
         region.has_shape_of(problem.region) &&
         (!has_coarse_leaves() || admits_coarse_leaves(problem));
}

Interval Plan::read_rows() const {
  return hierarchy ? Interval{-1, region.height + 1}
                   : decomposition.shape.rows.grown(decomposition.shape.halo);
}

// It creates and destroys the run's buffers in the order that the run does, and computes nothing.
void Plan::reserve_memory(Arena& arena, const Problem& problem, const Arguments& arguments,
                          bool shares_host_memory) const {
  const Index membrane_bytes =
      arguments.is_steady && arguments.frame() ? region.width * region.height * 16 : 0;
  const Index result_bytes = output_bytes(problem) + membrane_bytes;
  const Index bytes = arena.measure([&](Arena& measuring) {
    std::vector<DeviceTensor> copies;
    const auto copy = [&](const Tensor& part) {  // As to_device() does.
      if (!part.is_on_device() && !(shares_host_memory && part.is_dense()))
        copies.push_back(allocate_like(measuring, part, part.dtype()));
    };
    for (const Picture* picture : {&problem.source, &problem.matte, &problem.last_membrane}) {
      if (*picture && (picture != &problem.source || !problem.source_is_target))
        copy(picture->rows(read_rows()));
    }
    const Interval output = output_rows(problem);
    copy(problem.target.rows(problem.encoded ? read_rows() : read_rows() | output));
    if (problem.encoded) copy(problem.encoded.rows(output));
    if (problem.field) copy(problem.field->values.view);

    // A device reduces each row into the arena, and no result is larger than 32 bytes. It also
    // holds a large kernel there.
    const Index rows = region.height + (hierarchy ? hierarchy->all_nodes().end / 512 + 1 : 0);
    const Buffer<std::byte> row_results(measuring, shares_host_memory ? 0 : 32 * rows + 2048);
    const DeviceSets sets(measuring, {&region.unknowns, &region.pixels}, shares_host_memory);
    const Index in_arena = shares_host_memory ? 0 : result_bytes;
    if (hierarchy) {
      rehearse_list_solve(measuring, *hierarchy, shares_host_memory, in_arena);
    } else {
      rehearse_box_solve(measuring, arguments, problem, decomposition, in_arena);
    }
  });
  arena.reserve(bytes, shares_host_memory ? result_bytes : 0);
}

}  // namespace weft::poisson
