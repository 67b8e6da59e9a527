#include <wavelets/steps/filter_level.hpp>

#include <wavelets/arrays/slabs.hpp>
#include <wavelets/cascade.hpp>
#include <wavelets/kernels/launch.hpp>
#include <wavelets/steps/combine.hpp>

namespace weft::wavelets {
namespace {

using Filters = std::span<const AxisFilter>;

/// Runs QuadsToComplex or its inverse.
template <template <class> class Kernel>
void convert_quads(Kernels& kernels, int axis, const Tensor& first, const Tensor& second,
                   const Tensor& quads) {
  const Index width = quads.shape(axis + 1) / 2;
  const Index inner = inner_size(quads, axis + 1);
  visit_float_type(quads.dtype(), [&]<class T>(T) {
    kernels.launch({{0, width}, {0, outer_size(quads, axis + 1) / 2}, inner},
                   {Kernel<T>{quads.data<T>(), first.data<T>(), second.data<T>(), width, inner}});
  });
}

/// Both lists begin with the approximation, which is left alone.
template <template <class> class Kernel>
void convert_details(Kernels& kernels, int axis, const Bands& complex, const Bands& quads) {
  for (std::size_t key = 1; key < quads.size(); ++key)
    convert_quads<Kernel>(kernels, axis, complex[2 * key - 1], complex[2 * key], quads[key]);
}

class LevelRunner {
 public:
  LevelRunner(Kernels& kernels, Communicator& ranks) : kernels_(kernels), ranks_(ranks) {}

  [[nodiscard]] bool is_one_pass(Filters filters) const {
    return filters.size() == 1 || (filters.size() == 2 && kernels_.filters_two_axes() &&
                                   filters[1].axis == filters[0].axis + 1);
  }

  void run(Filters filters, const Bands& inputs, const Bands& outputs, Finish finish) const {
    if (is_one_pass(filters)) return run_pass(filters, inputs, outputs, finish);
    const AxisFilter& first = filters[0];
    Shape shape = whole_shape(inputs[0]);
    shape[first.axis] = first.results;
    const auto allocate = [&] {
      return allocate_rows(kernels_, Storage::scratch, inputs[0].dtype(), shape,
                           rows_in(outputs[0]));
    };

    Pyramid filtered;
    if (first.inputs == 2) {
      const std::size_t half = inputs.size() / 2;
      for (std::size_t i = 0; i < half; ++i) {
        filtered.add(allocate());
        run_pass({&first, 1}, {inputs[i], inputs[half + i]}, {filtered.bands[i]}, Finish::none);
      }
      return run(filters.subspan(1), filtered.bands, outputs, Finish::none);
    }
    for (int i = 0; i < first.outputs(); ++i) filtered.add(allocate());
    run_pass({&first, 1}, inputs, filtered.bands, Finish::none);
    const Index each = std::ssize(outputs) / first.outputs();
    for (auto own = outputs.begin(); const Tensor& array : filtered.bands) {
      run(filters.subspan(1), {array}, {own, own + each}, Finish::none);
      own += each;
    }
  }

 private:
  void run_pass(Filters filters, const Bands& inputs, const Bands& outputs, Finish finish) const {
    if (filters[0].axis > 0 || ranks_.ranks() == 1) {
      return run_kernels(filters[0], filters.subspan(1), inputs, outputs, finish);
    }
    const Interval made = rows_in(outputs[0]);
    const Interval held = filters[0].samples_for(made);
    Pyramid with_halos;
    for (const Tensor& input : inputs) {
      with_halos.add(fetch_rows(kernels_, ranks_, input, held, [&](Index row) {
        const Index source = filters[0].boundary.source(row);
        return source == Boundary::zero ? Extension{0, 0} : Extension{source};
      }));
    }
    run_kernels(filters[0].restricted_to(held, made), filters.subspan(1), with_halos.bands, outputs,
                finish);
  }

  void run_kernels(const AxisFilter& first, Filters rest, const Bands& inputs, const Bands& outputs,
                   Finish finish) const {
    if (outputs[0].size() == 0) return;
    const AxisFilter* const second = rest.empty() ? nullptr : rest.data();
    FilterPass pass{inputs[0].dtype(),
                    outer_size(inputs[0], first.axis),
                    inner_size(inputs[0], second != nullptr ? second->axis : first.axis),
                    &first,
                    second,
                    finish,
                    {},
                    {},
                    kernels_.arena(),
                    kernels_.is_dry_run()};
    for (std::size_t i = 0; i < inputs.size(); ++i) pass.inputs[i] = inputs[i].bytes();
    for (std::size_t i = 0; i < outputs.size(); ++i) pass.outputs[i] = outputs[i].bytes();
    kernels_.run_filters(pass);
  }

  Kernels& kernels_;
  Communicator& ranks_;
};

}  // namespace

Index outer_size(const Tensor& array, int axis) {
  Index size = 1;
  for (int before = 0; before < axis; ++before) size *= array.shape(before);
  return size;
}

Index inner_size(const Tensor& array, int axis) {
  Index size = 1;
  for (int after = axis + 1; after < array.ndim(); ++after) size *= array.shape(after);
  return size;
}

void filter_level(Kernels& kernels, Communicator& ranks, Filters filters, const Bands& inputs,
                  const Bands& outputs, Finish finish) {
  const LevelRunner runner(kernels, ranks);
  const bool has_halos = filters[0].axis == 0 && ranks.ranks() > 1;
  const bool is_fused =
      filters.size() == 2 && runner.is_one_pass(filters) &&
      (finish == Finish::residual || inner_size(inputs[0], filters[1].axis) == 1) &&
      (finish != Finish::from_complex || !has_halos);
  if (finish == Finish::none || is_fused) return runner.run(filters, inputs, outputs, finish);

  if (finish == Finish::residual) {
    runner.run(filters, inputs, {outputs[0]}, Finish::none);
    return combine(kernels, {{1, inputs[0]}, {-1, outputs[0]}}, outputs[1]);
  }
  const Tensor& approximation = finish == Finish::complex ? outputs[0] : inputs[0];
  Pyramid quads{{approximation}, {}};
  for (int detail = 0; detail < 3; ++detail)
    quads.add(allocate_like(kernels, Storage::scratch, approximation, approximation.dtype()));
  if (finish == Finish::from_complex) {
    convert_details<ComplexToQuads>(kernels, filters[0].axis, inputs, quads.bands);
    return runner.run(filters, quads.bands, outputs, Finish::none);
  }
  runner.run(filters, inputs, quads.bands, Finish::none);
  convert_details<QuadsToComplex>(kernels, filters[0].axis, outputs, quads.bands);
}

}  // namespace weft::wavelets
