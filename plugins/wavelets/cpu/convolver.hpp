// The Convolver of the family cpu. A thread takes one block through many filters, in its own cache.
#pragma once

#include <executors/cpu/executor.hpp>

#include <wavelets/cpu/fft.hpp>
#include <wavelets/kernels/convolver.hpp>

#include <map>
#include <tuple>

namespace weft::wavelets::cpu {

class BlockConvolver final : public Convolver {
 public:
  explicit BlockConvolver(CpuExecutor& ex) : ex_(ex) {}

  void prepare(Scratch scratch, const Tensor& filters, bool are_taps) override;
  void convolve(Scratch scratch, const Tensor& filters, const Blocking& blocking,
                const Stretch& stretch) override;

 private:
  template <class T>
  using Ffts = std::map<Index, std::unique_ptr<Fft<T>>>;

  /// Calls work(fft, task, blocks) for each task. `blocks` is a thread's own scratch memory.
  template <class T, class Work>
  void run_tasks(Scratch scratch, Index length, Index blocks, Index tasks, const Work& work);

  CpuExecutor& ex_;
  std::tuple<Ffts<float>, Ffts<double>> ffts_;
};

}  // namespace weft::wavelets::cpu
