// What holds for every operation, whatever it computes.
#include <weft/options.hpp>

#include <sys/mman.h>
#include <unistd.h>
#include <algorithm>
#include <cmath>
#include <cstring>
#include <list>
#include <set>

#include "conformance/suite.hpp"
#include "support/raster.hpp"
#include "weft/settings.hpp"

namespace weft::conformance {
namespace {

/// How an input lies in memory.
struct Layout {
  int canary = 0;  ///< An even one puts the input against the forbidden page that follows it.
  bool is_strided = false;  ///< Bottom row first, with canaries after every element.
};

/// A read-only copy of a raster, with canaries on one side and a forbidden page on the other. Any
/// write ends the process, and so does a read past the end that touches that page. A read of the
/// canaries shows when their value is changed.
class GuardedInput {
 public:
  GuardedInput(const test::Raster& raster, Layout layout) {
    const test::Packed packed(raster);
    const Tensor tensor = packed.tensor();
    const Index page = sysconf(_SC_PAGESIZE);
    const Index bytes = tensor.shape(0) * tensor.row_bytes() * (layout.is_strided ? 2 : 1);
    const Index open = (bytes / page + 2) * page;
    mapped_ = open + 2 * page;
    start_ = static_cast<std::byte*>(
        mmap(nullptr, mapped_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    expect(start_ != MAP_FAILED, "there is no memory for an input");
    std::byte* inside = start_ + page;
    mprotect(inside, open, PROT_READ | PROT_WRITE);
    std::memset(inside, layout.canary, open);
    std::byte* data = layout.canary % 2 == 0 ? inside + open - bytes : inside;
    if (layout.is_strided) {
      view_ = spread(tensor, data);
    } else {
      pack(tensor, data);
      view_ = Tensor(data, tensor.dtype(), tensor.shape());
    }
    mprotect(inside, open, PROT_READ);
  }
  GuardedInput(const GuardedInput&) = delete;
  GuardedInput& operator=(const GuardedInput&) = delete;
  ~GuardedInput() { munmap(start_, mapped_); }

  [[nodiscard]] const Tensor& view() const { return view_; }

 private:
  static Tensor spread(const Tensor& dense, std::byte* to) {
    const Index element = dense.dtype().bits / 8;
    const Index row = dense.row_bytes();
    weft_tensor view = dense.raw();
    std::byte* top = to + 2 * row * (dense.shape(0) - 1);
    view.data = top;
    for (int axis = 0; axis < view.ndim; ++axis) view.strides[axis] *= axis == 0 ? -2 : 2;
    for (Index y = 0; y < dense.shape(0); ++y) {
      for (Index at = 0; at < row; at += element) {
        std::memcpy(top - 2 * row * y + 2 * at, dense.bytes() + row * y + at, element);
      }
    }
    return Tensor(view);
  }

  std::byte* start_;
  Index mapped_;
  Tensor view_;
};

bool is_kebab_case(const std::string& name) {
  return name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") == std::string::npos &&
         name[0] != '-';
}

void check_declarations(const std::vector<OptionInfo>& options) {
  for (const OptionInfo& option : options) {
    expect(is_kebab_case(option.name), "the option '", option.name, "' is not in kebab-case");
    expect(!option.help.empty(), "the option '", option.name, "' has no help");
    expect(option.minimum <= option.maximum, "the option '", option.name, "' has an empty range");
    if (!option.required) resolve({option}, {});  // Its default must pass its own checks.
    check_declarations(option.fields);
  }
}

void check_description(const OperationInfo& operation) {
  expect(is_kebab_case(operation.name), "its name is not in kebab-case");
  expect(!operation.summary.empty(), "it has no summary");
  check_declarations(operation.options);
  for (const PortInfo& port : operation.ports) {
    expect(is_kebab_case(port.name), "the port '", port.name, "' is not in kebab-case");
    expect(!port.help.empty(), "the port '", port.name, "' has no help");
  }
  cli::all_options(operation);  // Throws if a flag is one of the command's own.
}

/// Appends the tensor's type, shape and elements.
void append_tensor(const Tensor& tensor, const std::string& name, std::string& bytes) {
  expect(tensor && (tensor.bytes() != nullptr || tensor.size() == 0), "it did not set '", name,
         "'");
  bytes += concat(name, ' ', name_of(tensor.dtype()), ' ', join(tensor.shape()), ':');
  const std::size_t end = bytes.size();
  bytes.resize(end + tensor.shape(0) * tensor.row_bytes());
  pack(tensor, reinterpret_cast<std::byte*>(bytes.data() + end));
}

void append_output(const PortInfo& port, const Data& output, std::string& bytes) {
  if (!has_named_arrays(port.kind)) {
    append_tensor(output.tensor, port.name, bytes);
    if (port.kind == PortKind::image || port.kind == PortKind::mask)
      visit_pixel_type(output.tensor, [](auto) {});
    return;
  }
  expect(!output.arrays.empty(), "it did not set '", port.name, "'");
  std::set<std::string> names;
  for (const auto& [name, array] : output.arrays) {
    expect(!name.empty() && names.insert(name).second, "an array of '", port.name,
           "' has no name of its own");
    append_tensor(array, concat(port.name, '/', name), bytes);
  }
}

/// The outputs' bytes, by the form that was asked for; under "" are those of the main ports. A run
/// that is refused as it should be, with an InputError, has no entry.
using Results = std::map<std::string, std::string>;

/// One instance, run on generated inputs.
class Trial {
 public:
  Trial(const Subject& subject, const OperationInfo& info, const Options& options = {})
      : info_(info) {
    for (const OptionInfo& option : info.options) {
      if (option.required) throw Unsupported(concat("it needs a value for '", option.name, "'"));
    }
    for (const PortInfo& port : info.ports) {
      if (port.role == PortRole::output || !port.form_of.empty()) continue;
      if (port.name == "actions") continue;  // An environment takes no picture for those.
      const auto form = std::ranges::find_if(info.ports, [&](const PortInfo& other) {
        return (other.name == port.name || other.form_of == port.name) &&
               !has_named_arrays(other.kind);
      });
      if (form != info.ports.end()) {
        input_ports_.push_back(*form);
      } else if (port.role == PortRole::input) {
        throw Unsupported(concat("named arrays cannot be generated for '", port.name, "'"));
      }
    }
    operation_ = subject.registry.create(info.name, options, subject.placement);
  }

  /// Gives every input the same shape, and runs once for each form of the outputs.
  Results run(const test::Raster& model, Layout layout = {}) {
    test::Random random(1);
    std::list<GuardedInput> inputs;
    for (const PortInfo& port : input_ports_) {
      const auto raster =
          test::random_picture(random, model.width, model.height, model.channels, model.bits);
      operation_->port(port.name) = inputs.emplace_back(raster, layout).view();
    }
    Results results;
    run_for({}, results);
    for (const PortInfo& port : info_.ports) {
      if (port.role == PortRole::output && !port.form_of.empty()) run_for(port, results);
    }
    return results;
  }

 private:
  /// Asks for every main output, with `form` in place of its own.
  void run_for(const PortInfo& form, Results& results) {
    std::vector<PortInfo> wanted;
    for (const PortInfo& port : info_.ports) {
      if (port.role != PortRole::output) continue;
      bool& is_wanted = operation_->data(port.name).is_wanted;
      is_wanted = port.form_of.empty() ? port.name != form.form_of : port.name == form.name;
      if (is_wanted) wanted.push_back(port);
    }
    try {
      operation_->start();
      take_steps();
    } catch (const InputError&) {
      return;
    }
    operation_->publish();
    std::string& bytes = results[form.name];
    for (const PortInfo& port : wanted) {
      const Data& output = operation_->data(port.name);
      if (output || port.name != "picture")
        append_output(port, output, bytes);  // An environment need draw none.
    }
  }

  /// A long run is cut short.
  void take_steps() {
    Progress progress;
    for (int step = 0; step < 20 && !progress.done; ++step) {
      progress = operation_->step();
      expect(progress.fraction >= 0 && progress.fraction <= 1, "its progress was ",
             progress.fraction);
      for (const Metric& metric : progress.metrics)
        expect(!metric.name.empty(), "a metric has no name");
    }
  }

  const OperationInfo& info_;
  std::vector<PortInfo> input_ports_;  // Of each input, the first form that is one tensor.
  std::unique_ptr<Operation> operation_;
};

/// Each bound and each choice either works or is refused, and what lies beyond is refused.
void check_bounds(const Subject& subject, const OperationInfo& operation) {
  const auto is_taken = [&](const OptionInfo& option, const Value& item) {
    const Value value = option.length > 0 ? Value(Value::List(option.length, item)) : item;
    try {
      Trial(subject, operation, {{option.name, value}}).run({9, 7, 3});
      return true;
    } catch (const InputError&) {
      return false;
    }
  };
  for (const OptionInfo& option : operation.options) {
    for (const std::string& choice : option.choices) is_taken(option, choice);
    for (const auto& [bound, outwards] : {std::pair{option.minimum, -1}, {option.maximum, 1}}) {
      if (!(std::abs(bound) < 0x1p52)) continue;
      is_taken(option, bound);
      expect(!is_taken(option, bound + outwards), "'", option.name, "' took ", bound + outwards);
    }
  }
}

void check_shapes(const Subject& subject, const OperationInfo& operation) {
  Trial trial(subject, operation);
  int taken = 0;
  for (const test::Raster& model : std::vector<test::Raster>{{1, 1, 1, 8},
                                                             {1, 19, 3, 8},
                                                             {67, 1, 4, 8},
                                                             {2, 3, 2, 16},
                                                             {33, 31, 3, 16},
                                                             {17, 5, 1, 32},
                                                             {7, 9, 3, 32},
                                                             {5, 4, 4, 64}}) {
    const Results first = trial.run(model);
    taken += first.empty() ? 0 : 1;
    const std::string shape =
        concat("on ", model.width, 'x', model.height, 'x', model.channels, " at ", model.bits);
    for (const int canary : {0x7F, 0xFE, 0x01}) {
      expect(trial.run(model, {canary}) == first, shape,
             " bits, its result depends on an earlier run or on memory outside its input");
    }
    expect(trial.run(model, {.canary = 0x7E, .is_strided = true}) == first, shape,
           " bits, its result depends on its input's strides");
  }
  if (taken == 0) throw Unsupported("it refuses every generated input");
}

}  // namespace

Cases generic_cases(const OperationInfo& operation) {
  return {
      {operation.name, "descriptors", [&](const Subject&) { check_description(operation); }},
      {operation.name, "option bounds",
       [&](const Subject& subject) { check_bounds(subject, operation); }},
      {operation.name, "awkward shapes, between canaries",
       [&](const Subject& subject) { check_shapes(subject, operation); }},
  };
}

}  // namespace weft::conformance
