// The only file that includes oneDNN, of version 2 or 3. Loading the library takes longer than most
// of Weft's jobs, so it is loaded only when a network runs.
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

/// While this object lives, oneDNN runs on the calling thread alone. The backend's team already
/// keeps every core busy.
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

/// Owns one of oneDNN's objects.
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
using Plan = Owned<dnnl_primitive_desc_t>;  // A primitive descriptor.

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

enum class Direction : std::uint8_t { forward, backward_weights, backward_data };

/// The engine, the stream and the scratchpad that all primitives of one worker share.
struct Session {
  Session() {
    // oneDNN's own scratchpad belongs to the thread that made a primitive, but workers change
    // threads.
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

  [[nodiscard]] Plan plan_convolution(Direction direction, LayoutView x, LayoutView w, LayoutView y,
                                      const dnnl_dim_t* strides) const {
    const Plan forward = direction == Direction::forward
                             ? nullptr
                             : plan_convolution(Direction::forward, x, w, y, strides);
    const std::array<dnnl_dim_t, 2> zeros{};
    const dnnl_dim_t* none = zeros.data();
    constexpr auto direct = dnnl_convolution_direct;
#if DNNL_VERSION_MAJOR >= 3
    if (direction == Direction::forward) {
      return plan(DNNL(convolution_forward_primitive_desc_create), engine.get(),
                  dnnl_forward_training, direct, x, w, nullptr, y, strides, none, none, none,
                  attributes.get());
    }
    if (direction == Direction::backward_weights) {
      return plan(DNNL(convolution_backward_weights_primitive_desc_create), engine.get(), direct, x,
                  w, nullptr, y, strides, none, none, none, forward.get(), attributes.get());
    }
    return plan(DNNL(convolution_backward_data_primitive_desc_create), engine.get(), direct, x, w,
                y, strides, none, none, none, forward.get(), attributes.get());
#else
    dnnl_convolution_desc_t convolution{};
    if (direction == Direction::forward) {
      require(DNNL(convolution_forward_desc_init)(&convolution, dnnl_forward_training, direct, x, w,
                                                  nullptr, y, strides, none, none));
    } else if (direction == Direction::backward_weights) {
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

  /// Aligned memory that is valid until the next call.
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
  Primitive(Session& session, const Plan& plan, std::vector<int> roles)
      : session_(session),
        primitive_(create(DNNL(primitive_create), DNNL(primitive_destroy), plan.get())),
        scratch_bytes_(DNNL(memory_desc_get_size)(layout_in(plan, DNNL_ARG_SCRATCHPAD))) {
    if (scratch_bytes_ > 0) roles.push_back(DNNL_ARG_SCRATCHPAD);
    for (const int role : roles) {
      memories_.push_back(create(DNNL(memory_create), DNNL(memory_destroy), layout_in(plan, role),
                                 session.engine.get(), nullptr));
      arguments_.push_back({role, memories_.back().get()});
    }
  }

  /// `data` is in the order of the constructor's `roles`.
  void operator()(std::initializer_list<const void*> data) const {
    for (std::size_t i = 0; i < memories_.size(); ++i) {
      void* at = i < data.size() ? const_cast<void*>(std::data(data)[i])
                                 : session_.scratch(scratch_bytes_);
      require(DNNL(memory_set_data_handle)(memories_[i].get(), at));
    }
    require(DNNL(primitive_execute)(primitive_.get(), session_.stream.get(), std::ssize(arguments_),
                                    arguments_.data()));
    require(DNNL(stream_wait)(session_.stream.get()));
  }

 private:
  Session& session_;
  Owned<dnnl_primitive_t> primitive_;
  std::size_t scratch_bytes_;
  std::vector<Owned<dnnl_memory_t>> memories_;
  std::vector<dnnl_exec_arg_t> arguments_;
};

class Convolution {
 public:
  Convolution(Session& session, const Layer& layer)
      : session_(session), layer_(layer), column_stride_(layer.stride) {
    // Four channels fill a quarter of a vector. With a stride of 4, the same memory can be read as
    // a quarter of the columns with 16 channels, which fill a whole one.
    const Index fold = layer.stride;
    if (layer.input.channels * fold != 16 || layer.input.columns % fold != 0 ||
        layer.window.columns % fold != 0)
      return;
    for (Extents* extents : {&layer_.input, &layer_.window})
      *extents = {extents->rows, extents->columns / fold, 16};
    column_stride_ = 1;
  }

  /// x is the input or its gradient, w the weights or theirs, and y the output or its gradient.
  void run(Direction direction, Index count, const float* x, const float* w, const float* y) {
    const OneThread one_thread;
    auto found = prepared_.find({direction, count});
    if (found == prepared_.end())
      found = prepared_.emplace(std::pair{direction, count}, prepare(direction, count)).first;
    const auto& [convolve, reorder, weight_bytes] = found->second;
    weights_.resize(greater(weights_.size(), weight_bytes / sizeof(Session::Line) + 1));
    if (direction != Direction::backward_weights) reorder({w, weights_.data()});
    convolve({x, weights_.data(), y});
    if (direction == Direction::backward_weights) reorder({weights_.data(), w});
  }

 private:
  /// oneDNN chooses the layout of the weights. They are small enough to be reordered at every call.
  struct Prepared {
    Primitive convolve, reorder;
    std::size_t weight_bytes;
  };

  Prepared prepare(Direction direction, Index count) {
    const auto dims = [](Index first, const Extents& rest) {
      return Dims{first, rest.channels, rest.rows, rest.columns};
    };
    const Dims weights = dims(layer_.output.channels, layer_.window);
    const std::array<dnnl_dim_t, 2> strides{layer_.stride, column_stride_};
    const Plan plan = session_.plan_convolution(
        direction, layout_of(dims(count, layer_.input), dnnl_nhwc).get(),
        layout_of(weights, dnnl_format_tag_any).get(),
        layout_of(dims(count, layer_.output), dnnl_nhwc).get(), strides.data());
    const std::vector roles{
        direction == Direction::backward_data ? DNNL_ARG_DIFF_SRC : DNNL_ARG_SRC,
        direction == Direction::backward_weights ? DNNL_ARG_DIFF_WEIGHTS : DNNL_ARG_WEIGHTS,
        direction == Direction::forward ? DNNL_ARG_DST : DNNL_ARG_DIFF_DST};
    const Layout ours = layout_of(weights, dnnl_ohwi);
    const LayoutView its = layout_in(plan, roles[1]);
    const Plan reorder = direction == Direction::backward_weights
                             ? session_.plan_reorder(its, ours.get())
                             : session_.plan_reorder(ours.get(), its);
    return {{session_, plan, roles},
            {session_, reorder, {DNNL_ARG_FROM, DNNL_ARG_TO}},
            DNNL(memory_desc_get_size)(its)};
  }

  Session& session_;
  Layer layer_;
  Index column_stride_;
  std::map<std::pair<Direction, Index>, Prepared> prepared_;
  std::vector<Session::Line> weights_;
};

/// Blocks all signals while it lives. On long rows, sgemm moves the stack pointer into a buffer on
/// the heap, and a signal handler would then overwrite the memory before that buffer.
class BlockedSignals {
 public:
  BlockedSignals() {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before_);
  }
  BlockedSignals(const BlockedSignals&) = delete;
  BlockedSignals& operator=(const BlockedSignals&) = delete;
  ~BlockedSignals() { pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

class LoadedOneDnn final : public OneDnn {
 public:
  // A primitive that is generated for one shape is up to twice as fast on small matrices. sgemm is
  // better on large ones, and on those that are narrower than a vector.
  void matmul(const Product& product) override {
    const OneThread one_thread;
    const auto& [a, b, c, m, n, k, allows_tf32] = product;
    if (n < 16 || m == 1 || greater(m, k) * n > 1 << 18) {
      const BlockedSignals blocked;
      require(DNNL(sgemm)(a.is_transposed ? 'T' : 'N', b.is_transposed ? 'T' : 'N', m, n, k, 1,
                          a.data, product.a_pitch(), b.data, product.b_pitch(), 0, c, n));
      return;
    }
    const std::array<Index, 5> shape{m, n, k, a.is_transposed ? 1 : 0, b.is_transposed ? 1 : 0};
    auto found = products_.find(shape);
    if (found == products_.end()) {
      const Plan plan =
          session_.plan_matmul(layout_of({m, k}, a.is_transposed ? dnnl_ba : dnnl_ab).get(),
                               layout_of({k, n}, b.is_transposed ? dnnl_ba : dnnl_ab).get(),
                               layout_of({m, n}, dnnl_ab).get());
      found = products_
                  .try_emplace(shape, session_, plan,
                               std::vector{DNNL_ARG_SRC, DNNL_ARG_WEIGHTS, DNNL_ARG_DST})
                  .first;
    }
    found->second({a.data, b.data, c});
  }

  void convolve(const Layer& layer, const float* weights, const LayerBatch& batch) override {
    convolution(layer).run(Direction::forward, batch.count, batch.input, weights, batch.output);
  }

  void differentiate_weights(const Layer& layer, const LayerBatch& batch,
                             float* weight_gradient) override {
    convolution(layer).run(Direction::backward_weights, batch.count, batch.input, weight_gradient,
                           batch.output_gradient);
  }

  void differentiate_input(const Layer& layer, const float* weights,
                           const LayerBatch& batch) override {
    convolution(layer).run(Direction::backward_data, batch.count, batch.input_gradient, weights,
                           batch.output_gradient);
  }

 private:
  Convolution& convolution(const Layer& layer) {
    const std::array shape{layer.input.rows,     layer.input.columns,  layer.input.channels,
                           layer.window.rows,    layer.window.columns, layer.stride,
                           layer.output.channels};
    return convolutions_.try_emplace(shape, session_, layer).first->second;
  }

  Session session_;
  std::map<std::array<Index, 5>, Primitive> products_;
  std::map<std::array<Index, 7>, Convolution> convolutions_;
};

}  // namespace

std::unique_ptr<OneDnn> OneDnn::load() { return std::make_unique<LoadedOneDnn>(); }

}  // namespace weft::ppo::cpu
