// The field of `integrate`, which the user gives as arrays.
#include <poisson/edits/divergence.hpp>
#include <poisson/edits/fields.hpp>

#include <atomic>

namespace weft::poisson {
namespace {

/// An input array, whose first element lies on the target's first pixel.
class FieldArray {
 public:
  FieldArray(const char* name, const Tensor& array, const Rectangle& target)
      : name_(name), array_(array), left_(target.x.begin), top_(target.y.begin) {
    if (!array) return;
    visit_type(array, [&]<class T>(T) {
      element_ = [](const std::byte* all, Index at) {
        return static_cast<double>(reinterpret_cast<const T*>(all)[at]);
      };
    });
  }

  Rgb<double> operator()(Index x, Index y) const {
    const Index at = (y - top_) * array_.stride(0) + (x - left_) * array_.stride(1);
    Rgb<double> values{};
    for (Index c = 0; c < array_.shape(2); ++c) {
      values[c] = element_(array_.bytes(), at + c * array_.stride(2));
      if (!(magnitude(values[c]) <= 1e20)) note_fault(x, y);
    }
    return values;
  }

  /// Throws InputError if a value that was read is not finite.
  void require_finite() const {
    if (last_fault_ < 0) return;
    throw InputError(concat(name_, " has a NaN, an infinity or a value beyond 1e20 at ",
                            last_fault_ % array_.shape(1), ',', last_fault_ / array_.shape(1),
                            "; mend it, or mask it out"));
  }

 private:
  void note_fault(Index x, Index y) const {
    const Index own = (y - top_) * array_.shape(1) + x - left_;
    Index last = last_fault_;
    while (last < own && !last_fault_.compare_exchange_weak(last, own)) {
    }
  }

  const char* name_;
  Tensor array_;
  Index left_, top_;
  double (*element_)(const std::byte*, Index) = nullptr;
  mutable std::atomic<Index> last_fault_ = -1;
};

/// `shorter_axis` may have one element less, as NumPy's diff gives it. It is -1 for none.
void require_field(const char* name, const Tensor& array, const Picture& target, int shorter_axis) {
  const auto fits = [&](int axis) {
    const Index missing = target.image.shape(axis) - array.shape(axis);
    return missing == 0 || (missing == 1 && axis == shorter_axis);
  };
  if (array.ndim() > 3 || !fits(0) || !fits(1) || array.shape(2) != target.colours()) {
    throw InputError(concat(name, " has the shape ", join(array.shape(), "x"),
                            ", and the result has ", target.place.y.size(), " rows, ",
                            target.place.x.size(), " columns and ", target.colours(),
                            target.colours() == 1 ? " channel" : " colours"));
  }
  // NumPy's diff of an 8-bit picture turns -1 into 255.
  if (array.holds<std::uint8_t>() || array.holds<std::uint16_t>()) {
    throw InputError(concat(name,
                            " is unsigned, and cannot hold a fall; convert the picture to "
                            "floats before you take its differences"));
  }
}

/// An island's f must add up to 0. Taking away its mean gives the least-squares solution.
void subtract_island_means(const Region& region, Index channels, double* f) {
  const Islands& islands = region.islands;
  std::vector<Rgb<double>> means(islands.areas.size());
  const auto for_each_value = [&](const auto& visit) {
    for (const Islands::Run& run : islands.runs) {
      double* const first = f + region.unknowns.number_of(run.x.begin, run.y) * channels;
      for (Index i = 0; i < run.x.size() * channels; ++i)
        visit(first[i], means[run.island][i % channels], islands.areas[run.island]);
    }
  };
  for_each_value(
      [](double own, double& mean, Index area) { mean += own / static_cast<double>(area); });
  for_each_value([](double& own, double mean, Index /*area*/) { own -= mean; });
}

}  // namespace

Picture target_of_users_field(const Host& host, const Arguments& arguments) {
  const bool has_gradient = arguments.dx && arguments.dy;
  if (has_gradient == static_cast<bool>(arguments.laplacian) ||
      (!has_gradient && (arguments.dx || arguments.dy)))
    throw InputError("give the field as --dx and --dy, or as --laplacian");
  if (arguments.is_centred && !has_gradient)
    throw InputError("--centred is for --dx and --dy; leave it out");
  const Tensor& field = has_gradient ? arguments.dx : arguments.laplacian;
  const Tensor& model = arguments.target ? arguments.target.tensor : field;
  const Index columns = (has_gradient && !arguments.target ? arguments.dy : model).shape(1);
  if (model.ndim() < 2 || model.ndim() > 3 || model.shape(2) > 4 || model.shape(0) * columns == 0) {
    throw InputError(concat("an array of the shape ", join(model.shape(), "x"),
                            " is no picture; give rows x columns, with 1 or 3 channels"));
  }

  Picture target(model, 0, 0);
  if (!arguments.target) {
    target = host.allocate({{0, columns}, {0, model.shape(0)}},
                           field.holds<float>() ? dtype_of<float>() : dtype_of<double>(),
                           target.colours());
    host.executor().zero(target.image.bytes(), model.shape(0) * target.image.row_bytes());
    if (model.ndim() == 2)
      target.image = Tensor(target.image.bytes(), target.image.dtype(), {model.shape(0), columns});
  }
  if (has_gradient) {
    require_field("dx", arguments.dx, target, arguments.is_centred ? -1 : 1);
    require_field("dy", arguments.dy, target, arguments.is_centred ? -1 : 0);
  } else {
    require_field("the laplacian", arguments.laplacian, target, -1);
  }
  return target;
}

GivenField users_field(const Host& host, const Problem& problem, const Arguments& arguments) {
  const Region& region = problem.region;
  const Samples target = problem.target.host_samples();
  const FieldArray dx("dx", arguments.dx, target.place);
  const FieldArray dy("dy", arguments.dy, target.place);
  const FieldArray laplacian("the laplacian", arguments.laplacian, target.place);

  // The field is read only on edges that count, so it may hold anything outside the mask. At the
  // boundary, a centred slope is taken from the end of the edge that is unknown.
  const auto rise = [&](const FieldArray& field, Index x, Index y, Index next_x, Index next_y) {
    const bool is_unknown = region.unknowns.contains(x, y);
    const bool is_next_unknown = region.unknowns.contains(next_x, next_y);
    if (!arguments.dx || !(is_unknown || is_next_unknown) ||
        !region.pixels.contains(next_x, next_y))
      return Rgb<double>{};
    if (!arguments.is_centred || !is_next_unknown) return field(x, y);
    Rgb<double> mean = field(next_x, next_y);
    const Rgb<double> first = is_unknown ? field(x, y) : mean;
    for_rgb([&](int c) { mean[c] = (mean[c] + first[c]) / 2; });
    return mean;
  };
  GivenField field = minus_divergence(host, problem, [&](Index x, Index y) {
    Rises excess{rise(dx, x, y, x + 1, y), rise(dy, x, y, x, y + 1)};
    const Rises own = rises_at(x, y, [&](Index at_x, Index at_y) {
      return target.stored<double>(lesser(at_x, target.place.x.end - 1),
                                   lesser(at_y, target.place.y.end - 1));
    });
    for_rgb([&](int c) {
      excess.right[c] -= own.right[c];
      excess.down[c] -= own.down[c];
    });
    return excess;
  });
  if (arguments.laplacian) {
    auto* const f = field.values.view.data<double>();
    for (Index y = 0; y < region.height; ++y) {
      region.unknowns.view().for_each_in_row(0, y, [&](Index x, Index number) {
        const Rgb<double> given = laplacian(x, y);
        for (Index c = 0; c < problem.channels; ++c) {
          f[number * problem.channels + c] -= given[c];
          field.peak = greater(field.peak, magnitude(given[c]));
        }
      });
    }
    subtract_island_means(region, problem.channels, f);
  }
  for (const FieldArray* array : {&dx, &dy, &laplacian}) array->require_finite();
  return field;
}

}  // namespace weft::poisson
