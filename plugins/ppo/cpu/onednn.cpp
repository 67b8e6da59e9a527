// The one file that sees oneDNN, in its version 2 or 3. Loading it takes longer than most of Weft's
// jobs, so that waits until a network runs.
#include <ppo/cpu/onednn.hpp>

#include <weft/sdk/library.hpp>

#include <oneapi/dnnl/dnnl.h>
#include <array>
#include <csignal>
#include <map>

/// The function dnnl_NAME, which is looked up once.
#define DNNL(name)                                                      \
  [] {                                                                  \
    static auto* const function = WEFT_FUNCTION(onednn(), dnnl_##name); \
    return function;                                                    \
  }()

namespace weft::ppo::cpu {
namespace {

Library load_onednn() {
  // Upstream names the file by its major version, and Debian 13 adds the minor one. The last
  // candidate is the copy that the build found, which may lie where the loader does not look.
  const std::string name = concat("libdnnl.so.", DNNL_VERSION_MAJOR);
  Library library({name, concat(name, '.', DNNL_VERSION_MINOR), WEFT_ONEDNN_FILE});
  const std::string need = concat("networks on a CPU need oneDNN ", DNNL_VERSION_MAJOR);
  if (!library) throw Error(concat(need, " (", library.reason(), "); install libdnnl-dev"));
  if (const int major = WEFT_FUNCTION(library, dnnl_version)()->major; major != DNNL_VERSION_MAJOR)
    throw Error(concat(need, ", and this machine has ", major, "; build Weft again"));
  return library;
}

const Library& onednn() {
  static const Library library = load_onednn();
  return library;
}

void require(dnnl_status_t status) {
  if (status == dnnl_out_of_memory) throw std::bad_alloc();
  if (status != dnnl_success) throw Error(concat("oneDNN failed with status ", status));
}

/// While it lasts, oneDNN starts no threads from this one. The backend's Team has them all.
class OneThread {
 public:
  OneThread() {
    static auto* const get = onednn().find<int()>("omp_get_max_threads");
    if (get != nullptr) before_ = get();
    set(1);
  }
  OneThread(const OneThread&) = delete;
  OneThread& operator=(const OneThread&) = delete;
  ~OneThread() { set(before_); }

 private:
  void set(int threads) const {
    if (before_ > 1) set_(threads);
  }

  void (*set_)(int) = [] {
    static auto* const found = onednn().find<void(int)>("omp_set_num_threads");
    return found;
  }();
  int before_ = 1;
};

/// One of oneDNN's objects.
template <class Handle>
using Owned = std::shared_ptr<std::remove_pointer_t<Handle>>;

template <class Handle, class... Parameters, class... Arguments>
Owned<Handle> create(dnnl_status_t (*make)(Handle*, Parameters...),
                     dnnl_status_t (*destroy)(Handle), Arguments... arguments) {
  Handle handle = nullptr;
  require(make(&handle, arguments...));
  return {handle, destroy};
}

using Dims = std::vector<dnnl_dim_t>;
using Plan = Owned<dnnl_primitive_desc_t>;

#if DNNL_VERSION_MAJOR >= 3
using Layout = Owned<dnnl_memory_desc_t>;

Layout layout_of(const Dims& dims, dnnl_format_tag_t tag) {
  return create(DNNL(memory_desc_create_with_tag), DNNL(memory_desc_destroy), std::ssize(dims),
                dims.data(), dnnl_f32, tag);
}
#else
using Layout = std::shared_ptr<dnnl_memory_desc_t>;

Layout layout_of(const Dims& dims, dnnl_format_tag_t tag) {
  auto layout = std::make_shared<dnnl_memory_desc_t>();
  require(
      DNNL(memory_desc_init_by_tag)(layout.get(), std::ssize(dims), dims.data(), dnnl_f32, tag));
  return layout;
}
#endif

using LayoutView = const Layout::element_type*;

LayoutView layout_in(const Plan& plan, int argument) {
  return DNNL(primitive_desc_query_md)(plan.get(), dnnl_query_exec_arg_md, argument);
}

/// The three ways through a convolution.
enum class Way : std::uint8_t { forward, to_weights, to_input };

/// What all of a thread's primitives share.
struct Workplace {
  Workplace() {
    // Its own scratch memory belongs to the thread that made a primitive, and lanes change threads.
    require(DNNL(primitive_attr_set_scratchpad_mode)(attributes.get(), dnnl_scratchpad_mode_user));
  }

  template <class Make, class... Arguments>
  static Plan plan(Make make, Arguments... arguments) {
    return create(make, DNNL(primitive_desc_destroy), arguments...);
  }

  [[nodiscard]] Plan plan_reorder(LayoutView from, LayoutView to) const {
    return plan(DNNL(reorder_primitive_desc_create), from, engine.get(), to, engine.get(),
                attributes.get());
  }

  [[nodiscard]] Plan plan_matmul(LayoutView a, LayoutView b, LayoutView c) const {
#if DNNL_VERSION_MAJOR >= 3
    return plan(DNNL(matmul_primitive_desc_create), engine.get(), a, b, nullptr, c,
                attributes.get());
#else
    dnnl_matmul_desc_t matmul{};
    require(DNNL(matmul_desc_init)(&matmul, a, b, nullptr, c));
    return plan(DNNL(primitive_desc_create), &matmul, attributes.get(), engine.get(), nullptr);
#endif
  }

  [[nodiscard]] Plan plan_convolution(Way way, LayoutView x, LayoutView w, LayoutView y,
                                      const dnnl_dim_t* strides) const {
    const Plan forward =
        way == Way::forward ? nullptr : plan_convolution(Way::forward, x, w, y, strides);
    const std::array<dnnl_dim_t, 2> zeros{};
    const dnnl_dim_t* none = zeros.data();
    constexpr auto direct = dnnl_convolution_direct;
#if DNNL_VERSION_MAJOR >= 3
    if (way == Way::forward) {
      return plan(DNNL(convolution_forward_primitive_desc_create), engine.get(),
                  dnnl_forward_training, direct, x, w, nullptr, y, strides, none, none, none,
                  attributes.get());
    }
    if (way == Way::to_weights) {
      return plan(DNNL(convolution_backward_weights_primitive_desc_create), engine.get(), direct, x,
                  w, nullptr, y, strides, none, none, none, forward.get(), attributes.get());
    }
    return plan(DNNL(convolution_backward_data_primitive_desc_create), engine.get(), direct, x, w,
                y, strides, none, none, none, forward.get(), attributes.get());
#else
    dnnl_convolution_desc_t convolution{};
    if (way == Way::forward) {
      require(DNNL(convolution_forward_desc_init)(&convolution, dnnl_forward_training, direct, x, w,
                                                  nullptr, y, strides, none, none));
    } else if (way == Way::to_weights) {
      require(DNNL(convolution_backward_weights_desc_init)(&convolution, direct, x, w, nullptr, y,
                                                           strides, none, none));
    } else {
      require(DNNL(convolution_backward_data_desc_init)(&convolution, direct, x, w, y, strides,
                                                        none, none));
    }
    return plan(DNNL(primitive_desc_create), &convolution, attributes.get(), engine.get(),
                forward.get());
#endif
  }

  /// Aligned, and good until the next call.
  void* scratch(std::size_t bytes) {
    if (bytes > lines.size() * sizeof(Line)) lines.resize(bytes / sizeof(Line) + 1);
    return lines.data();
  }

  struct alignas(64) Line {
    std::array<std::byte, 64> bytes;
  };

  Owned<dnnl_engine_t> engine = create(DNNL(engine_create), DNNL(engine_destroy), dnnl_cpu, 0);
  Owned<dnnl_stream_t> stream =
      create(DNNL(stream_create), DNNL(stream_destroy), engine.get(), dnnl_stream_default_flags);
  Owned<dnnl_primitive_attr_t> attributes =
      create(DNNL(primitive_attr_create), DNNL(primitive_attr_destroy));
  std::vector<Line> lines;
};

/// A primitive that is ready to run on any memory of its layouts.
class Primitive {
 public:
  Primitive(Workplace& place, const Plan& plan, std::vector<int> roles)
      : place_(place),
        primitive_(create(DNNL(primitive_create), DNNL(primitive_destroy), plan.get())),
        scratch_bytes_(DNNL(memory_desc_get_size)(layout_in(plan, DNNL_ARG_SCRATCHPAD))) {
    if (scratch_bytes_ > 0) roles.push_back(DNNL_ARG_SCRATCHPAD);
    for (const int role : roles) {
      memories_.push_back(create(DNNL(memory_create), DNNL(memory_destroy), layout_in(plan, role),
                                 place.engine.get(), nullptr));
      arguments_.push_back({role, memories_.back().get()});
    }
  }

  /// In the order of the roles.
  void operator()(std::initializer_list<const void*> data) const {
    for (std::size_t i = 0; i < memories_.size(); ++i) {
      void* at =
          i < data.size() ? const_cast<void*>(std::data(data)[i]) : place_.scratch(scratch_bytes_);
      require(DNNL(memory_set_data_handle)(memories_[i].get(), at));
    }
    require(DNNL(primitive_execute)(primitive_.get(), place_.stream.get(), std::ssize(arguments_),
                                    arguments_.data()));
    require(DNNL(stream_wait)(place_.stream.get()));
  }

 private:
  Workplace& place_;
  Owned<dnnl_primitive_t> primitive_;
  std::size_t scratch_bytes_;
  std::vector<Owned<dnnl_memory_t>> memories_;
  std::vector<dnnl_exec_arg_t> arguments_;
};

class Convolution final : public Linear {
 public:
  Convolution(Workplace& place, const Layer& layer)
      : place_(place), layer_(layer), column_stride_(layer.stride) {
    // The same memory, seen as a quarter of the columns with four times the channels, fills a
    // vector.
    const Index fold = layer.stride;
    if (layer.input.channels * fold != 16 || layer.input.columns % fold != 0 ||
        layer.window.columns % fold != 0)
      return;
    for (Extents* extents : {&layer_.input, &layer_.window})
      *extents = {extents->rows, extents->columns / fold, 16};
    column_stride_ = 1;
  }

  void forward(const float* input, const float* weights, float* output, Index count) override {
    run(Way::forward, count, input, weights, output);
  }
  void derive_weights(const float* input, const float* deltas, float* gradient,
                      Index count) override {
    run(Way::to_weights, count, input, gradient, deltas);
  }
  void derive_input(const float* weights, const float* deltas, float* input_deltas,
                    Index count) override {
    run(Way::to_input, count, input_deltas, weights, deltas);
  }

 private:
  /// oneDNN chooses how the weights lie, and they are small enough to be reordered at every call.
  struct Prepared {
    Primitive convolve, reorder;
    std::size_t weight_bytes;
  };

  Prepared prepare(Way way, Index count) {
    const auto dims = [](Index first, const Extents& rest) {
      return Dims{first, rest.channels, rest.rows, rest.columns};
    };
    const Dims weights = dims(layer_.output.channels, layer_.window);
    const std::array<dnnl_dim_t, 2> strides{layer_.stride, column_stride_};
    const Plan plan = place_.plan_convolution(
        way, layout_of(dims(count, layer_.input), dnnl_nhwc).get(),
        layout_of(weights, dnnl_format_tag_any).get(),
        layout_of(dims(count, layer_.output), dnnl_nhwc).get(), strides.data());
    const std::vector roles{way == Way::to_input ? DNNL_ARG_DIFF_SRC : DNNL_ARG_SRC,
                            way == Way::to_weights ? DNNL_ARG_DIFF_WEIGHTS : DNNL_ARG_WEIGHTS,
                            way == Way::forward ? DNNL_ARG_DST : DNNL_ARG_DIFF_DST};
    const Layout ours = layout_of(weights, dnnl_ohwi);
    const LayoutView its = layout_in(plan, roles[1]);
    const Plan reorder = way == Way::to_weights ? place_.plan_reorder(its, ours.get())
                                                : place_.plan_reorder(ours.get(), its);
    return {{place_, plan, roles},
            {place_, reorder, {DNNL_ARG_FROM, DNNL_ARG_TO}},
            DNNL(memory_desc_get_size)(its)};
  }

  void run(Way way, Index count, const float* x, const float* w, const float* y) {
    const OneThread alone;
    auto found = prepared_.find({way, count});
    if (found == prepared_.end())
      found = prepared_.emplace(std::pair{way, count}, prepare(way, count)).first;
    const auto& [convolve, reorder, weight_bytes] = found->second;
    weights_.resize(greater(weights_.size(), weight_bytes / sizeof(Workplace::Line) + 1));
    if (way != Way::to_weights) reorder({w, weights_.data()});
    convolve({x, weights_.data(), y});
    if (way == Way::to_weights) reorder({weights_.data(), w});
  }

  Workplace& place_;
  Layer layer_;
  Index column_stride_;
  std::map<std::pair<Way, Index>, Prepared> prepared_;
  std::vector<Workplace::Line> weights_;
};

/// On long rows, sgemm points the stack at a buffer on the heap. A signal's handler would then
/// write over whatever lies before that.
class SignalsHeld {
 public:
  SignalsHeld() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before_);
  }
  SignalsHeld(const SignalsHeld&) = delete;
  SignalsHeld& operator=(const SignalsHeld&) = delete;
  ~SignalsHeld() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

class Loaded final : public OneDnn {
 public:
  // Code that is made for one shape is up to twice as fast on small matrices. sgemm is better on
  // large ones, and on those that are narrower than a vector.
  void matmul(const Product& product) override {
    const OneThread alone;
    const auto& [a, b, c, m, n, k] = product;
    if (n < 16 || m == 1 || greater(m, k) * n > 1 << 18) {
      const SignalsHeld held;
      require(DNNL(sgemm)(a.is_transposed ? 'T' : 'N', b.is_transposed ? 'T' : 'N', m, n, k, 1,
                          a.data, product.a_pitch(), b.data, product.b_pitch(), 0, c, n));
      return;
    }
    const std::array<Index, 5> shape{m, n, k, a.is_transposed ? 1 : 0, b.is_transposed ? 1 : 0};
    auto found = products_.find(shape);
    if (found == products_.end()) {
      const Plan plan =
          place_.plan_matmul(layout_of({m, k}, a.is_transposed ? dnnl_ba : dnnl_ab).get(),
                             layout_of({k, n}, b.is_transposed ? dnnl_ba : dnnl_ab).get(),
                             layout_of({m, n}, dnnl_ab).get());
      found = products_
                  .try_emplace(shape, place_, plan,
                               std::vector{DNNL_ARG_SRC, DNNL_ARG_WEIGHTS, DNNL_ARG_DST})
                  .first;
    }
    found->second({a.data, b.data, c});
  }

  std::unique_ptr<Linear> convolution(const Layer& layer) override {
    return std::make_unique<Convolution>(place_, layer);
  }

 private:
  Workplace place_;
  std::map<std::array<Index, 5>, Primitive> products_;
};

}  // namespace

std::unique_ptr<OneDnn> OneDnn::load() { return std::make_unique<Loaded>(); }

}  // namespace weft::ppo::cpu
