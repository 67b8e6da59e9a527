#include "emulator/block.hpp"

#include <algorithm>
#include <boost/context/fiber.hpp>
#include <deque>
#include <stdexcept>

#include "emulator/cuda_runtime.hpp"

namespace emulator {
namespace {

namespace context = boost::context;

enum class State : std::uint8_t { ready, at_barrier, at_shuffle, finished };

/// A fibre that runs one GPU thread after another.
struct Worker {
  context::fiber fibre, scheduler;
  State state = State::finished;
  int offered = 0, received = 0, distance = 0;
};

// Never destroyed: unwinding a fibre's stack at exit would only alarm the sanitizers.
std::deque<Worker>& workers = *new std::deque<Worker>;
Worker* current = nullptr;  // Null while a thread runs with no fibre.
const std::function<void()>* body = nullptr;
bool synchronised = false;
bool diverged = false;

void suspend(State state) {
  Worker& self = *current;
  self.state = state;
  self.scheduler = std::move(self.scheduler).resume();
}

void hire(Worker& worker) {
  constexpr std::size_t stack_bytes = 128 << 10;
  worker.fibre = context::fiber(std::allocator_arg, context::fixedsize_stack(stack_bytes),
                                [&worker](context::fiber&& scheduler) -> context::fiber {
                                  worker.scheduler = std::move(scheduler);
                                  for (;;) {
                                    (*body)();
                                    suspend(State::finished);
                                  }
                                });
}

void become(unsigned thread) {
  threadIdx = {thread % blockDim.x, thread / blockDim.x % blockDim.y,
               thread / (blockDim.x * blockDim.y)};
}

void resume(unsigned thread) {
  become(thread);
  current = &workers[thread];
  current->fibre = std::move(current->fibre).resume();
  current = nullptr;
}

/// A barrier or a shuffle, in a thread that may have no fibre to wait in.
void wait(State state) {
  synchronised = true;
  if (current == nullptr) {
    diverged = true;
  } else {
    suspend(state);
  }
}

int shuffle(int value, int distance) {
  Worker* self = current;
  if (self != nullptr) {
    self->offered = value;
    self->distance = distance;
  }
  wait(State::at_shuffle);
  return self != nullptr ? self->received : value;
}

/// Runs a warp until each of its threads is at a barrier or has finished.
void run_warp(int first, int end, bool downwards) {
  const auto count = [&](State state) {
    return std::count_if(workers.begin() + first, workers.begin() + end,
                         [&](const Worker& worker) { return worker.state == state; });
  };
  for (;;) {
    for (int i = 0; i < end - first; ++i) {
      const int thread = downwards ? end - 1 - i : first + i;
      if (workers[thread].state == State::ready) resume(thread);
    }
    const auto shuffling = count(State::at_shuffle);
    if (shuffling == 0) return;
    diverged |= shuffling != end - first;
    for (int thread = first; thread < end; ++thread) {
      Worker& worker = workers[thread];
      if (worker.state != State::at_shuffle) continue;
      const int source = thread + worker.distance;
      worker.received = workers[source >= first && source < end ? source : thread].offered;
      worker.state = State::ready;
    }
  }
}

void run_in_fibres(int threads, bool downwards) {
  const int warps = (threads + warpSize - 1) / warpSize;
  for (int waiting = threads; waiting > 0;) {
    for (int i = 0; i < warps; ++i) {
      const int warp = downwards ? warps - 1 - i : i;
      run_warp(warp * warpSize, std::min(threads, (warp + 1) * warpSize), downwards);
    }
    waiting = 0;
    for (int thread = 0; thread < threads; ++thread) {
      if (workers[thread].state != State::at_barrier) continue;
      workers[thread].state = State::ready;
      ++waiting;
    }
    diverged |= waiting != 0 && waiting != threads;
  }
}

}  // namespace

void run_block(const std::function<void()>& thread, bool downwards) {
  const int threads = static_cast<int>(blockDim.x * blockDim.y * blockDim.z);
  while (std::ssize(workers) < threads) hire(workers.emplace_back());
  body = &thread;
  synchronised = diverged = false;

  // Most kernels never wait, and run ten times as fast with no fibres. Thread 0 shows which.
  resume(0);
  if (synchronised) {
    for (int other = 1; other < threads; ++other) workers[other].state = State::ready;
    run_in_fibres(threads, downwards);
  } else {
    for (int i = 1; i < threads; ++i) {
      become(downwards ? threads - i : i);
      thread();
    }
  }
  if (diverged) throw std::runtime_error("not every thread reached a barrier or a shuffle");
}

}  // namespace emulator

// NOLINTBEGIN(bugprone-reserved-identifier)
void __syncthreads() { emulator::wait(emulator::State::at_barrier); }
int __shfl_down_sync(unsigned /*mask*/, int value, int distance) {
  return emulator::shuffle(value, distance);
}
int __shfl_up_sync(unsigned /*mask*/, int value, int distance) {
  return emulator::shuffle(value, -distance);
}
// NOLINTEND(bugprone-reserved-identifier)
