// A large float32 array, and operations on it that can be timed again and again.
#pragma once

#include <sys/mman.h>
#include <cstdlib>
#include <memory>

#include "bench/measure.hpp"
#include "poisson/checks/blend.hpp"

namespace weft::bench {

/// Random numbers in huge pages, as NumPy's large arrays are.
class Noise {
 public:
  explicit Noise(const std::vector<Index>& shape) {
    constexpr Index page = 2 << 20;
    const Index size = Tensor(static_cast<float*>(nullptr), shape).size();
    const Index bytes = (size * Index{sizeof(float)} / page + 1) * page;
    memory_.reset(static_cast<float*>(std::aligned_alloc(page, bytes)));
    madvise(memory_.get(), bytes, MADV_HUGEPAGE);
    test::Random random(1);
    for (Index i = 0; i < size; ++i) memory_.get()[i] = static_cast<float>(random.real());
    tensor_ = Tensor(memory_.get(), shape);
  }

  [[nodiscard]] const Tensor& tensor() const { return tensor_; }
  [[nodiscard]] Index bytes() const { return tensor_.size() * Index{sizeof(float)}; }

 private:
  std::unique_ptr<float, decltype(&std::free)> memory_{nullptr, std::free};
  Tensor tensor_;
};

/// An operation that has run once, so that its memory is already allocated.
class WarmedUpOperation {
 public:
  WarmedUpOperation(const std::string& operation, const Options& options, const Data& input,
                    Placement placement) {
    placement.log = [](LogLevel, const std::string&) {};
    operation_ = test::registry().create(operation, options, placement);
    operation_->data("input") = input;
    operation_->run();
  }

  double seconds() {
    return seconds_of([&] { last_ = operation_->run(); });
  }

  [[nodiscard]] const Progress& last() const { return last_; }
  [[nodiscard]] const Data& output() const { return operation_->data("output"); }

 private:
  std::unique_ptr<Operation> operation_;
  Progress last_;
};

/// Throws unless dense float32 arrays agree, so that no wrong answer is ever timed.
inline void expect_close(const Tensor& a, const Tensor& b, const std::string& what) {
  const float* first = a.data<float>();
  const float* second = b.data<float>();
  for (Index i = 0; i < a.size(); ++i) {
    if (!(std::abs(first[i] - second[i]) < 1e-4F)) throw Error(what + " gave a wrong result");
  }
}

}  // namespace weft::bench
