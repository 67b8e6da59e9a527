#include <flip/simulator/state.hpp>

#include <flip/outputs/arrays.hpp>
#include <flip/surface/scratch.hpp>
#include <numerics/sort.hpp>

namespace weft::flip {
namespace {

/// The arrays of the ports that are wanted. The mesh's size is a guess: one vertex for each cell of
/// the surface of this rank's slab.
std::vector<ArraySpec> wanted_outputs(const Arguments& arguments, const GridSlab& slab,
                                      Index particles) {
  std::vector<ArraySpec> arrays;
  if (arguments.mesh.is_wanted || arguments.preview.is_wanted) {
    const Index nx = arguments.resolution[0];
    const Index ny = arguments.resolution[1];
    const Index area = 2 * (nx * ny + (nx + ny) * slab.planes().size());
    arrays.push_back(vertex_array(area));
    arrays.push_back(triangle_array(2 * area));
  }
  if (arguments.particles.is_wanted) arrays.push_back(particle_array(particles));
  if (arguments.pressure.is_wanted) arrays.push_back(scalar_grid_array(slab));
  if (arguments.grids.is_wanted) {
    arrays.push_back(scalar_grid_array(slab));
    arrays.push_back(vector_grid_array(slab));
  }
  return arrays;
}

}  // namespace

GridState::GridState(FieldAllocator& allocator, Memory& memory, const SceneOptions& options,
                     const Partition& planes)
    : fields(allocator, GridSlab::finest(memory, options.resolution, planes),
             options.has_moving_obstacles()),
      multigrid(allocator, fields.slab) {
  if (options.viscosity > 0) viscosity.emplace(allocator, fields.slab);
}

State::State(FieldAllocator& allocator, Memory& memory, const Scene& scene, const Partition& planes,
             Index liquid_count, Index diffuse_count)
    : GridState(allocator, memory, scene.options, planes),
      boundaries(allocator.arena(), memory.is_host(), scene),
      particles(allocator.arena(), fields.slab, scene.channels(), liquid_count) {
  if (scene.options.whitewater)
    diffuse.emplace(allocator.arena(), fields.slab, diffuse_channels, diffuse_count);
}

Index estimate_grid_memory(Memory& memory, const SceneOptions& options, const Partition& planes) {
  return memory.arena().measure([&](Arena& arena) {
    FieldAllocator allocator(arena);
    const GridState state(allocator, memory, options, planes);
  });
}

MemoryEstimate estimate_memory(Memory& memory, const Scene& scene, const Arguments& arguments,
                               const Partition& planes, Index particles) {
  const GridSlab slab = GridSlab::finest(memory, arguments.resolution, planes);
  const Index plane_of_ghosts = lesser(particles_per_cell * slab.lattice().stride(2), particles);
  const Index liquid = particles + (planes.is_shared() ? 2 * plane_of_ghosts : 0);
  const Index diffuse =
      arguments.whitewater ? lesser<Index>(arguments.whitewater->max_particles, slab.stored_cells())
                           : 0;

  const Index solver = memory.arena().measure([&](Arena& arena) {
    FieldAllocator allocator(arena);
    const State state(allocator, memory, scene, planes, liquid, diffuse);

    // Sorting moves the particles' channels about in the arena, so the gap that one stage leaves
    // may not fit the next. The stages' scratch buffers are therefore counted side by side.
    const Index count = greater(liquid, diffuse);
    const SortKeys keys(arena, count);
    const SortScratch<std::uint32_t> radix_sort(arena, count, memory.is_host());
    const Particles sorted_channel(arena, slab, 1, count);
    const StartPositions starts(arena, scene.has_collisions() ? count : 0);
    const MeshScratch mesh(allocator, slab);
    std::optional<GridsScratch> grids;
    if (arguments.grids.is_wanted) grids.emplace(allocator, slab);
  });

  const Index outputs = memory.arena().measure([&](Arena& arena) {
    std::vector<DeviceTensor> arrays;
    for (const ArraySpec& array : wanted_outputs(arguments, slab, particles))
      arrays.push_back(allocate(arena, array.dtype, array.shape));
  });
  return memory.is_host() ? MemoryEstimate{solver, outputs} : MemoryEstimate{solver + outputs, 0};
}

}  // namespace weft::flip
