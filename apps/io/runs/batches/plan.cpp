#include "runs/batches/plan.hpp"

#include <sys/resource.h>
#include <algorithm>
#include <limits>

namespace weft::io {
namespace {

/// Whether the steps can start again after a failure. They cannot if they read a pipe, or if one
/// output may have replaced an input before another output failed.
bool can_be_repeated(const std::vector<Step>& steps) {
  std::vector<std::filesystem::path> read;
  std::vector<std::filesystem::path> written;
  for (const Step& step : steps) {
    for (const std::string& key : step.read_keys()) {
      const std::filesystem::path path = step.path(key);
      if (std::error_code ignored; std::filesystem::is_other(path, ignored)) return false;
      read.push_back(path);
    }
    for (const std::string& key : step.written_keys()) written.push_back(step.path(key));
  }
  if (steps.size() == 1 && written.size() == 1) return true;
  for (auto* paths : {&read, &written})
    std::ranges::transform(*paths, paths->begin(), formats::real_path);
  return std::ranges::find_first_of(written, read) == written.end();
}

/// A thread's stack and heap take address space, and keep it after the thread has ended.
Index most_workers_in_address_space() {
  constexpr rlim_t for_each = rlim_t{1} << 30U;
  rlimit limit{};
  getrlimit(RLIMIT_AS, &limit);
  return static_cast<Index>(std::max<rlim_t>(limit.rlim_cur / for_each, 1));
}

/// On the host, whole files on one thread each are faster than one file on all threads. A device
/// needs only a few workers to keep it busy, and each has its own memory there.
BatchPlan workers_for(const Pipeline& pipeline, Index files, std::optional<int> jobs) {
  constexpr Index most_for_a_device = 4;
  int threads = std::numeric_limits<int>::max();
  bool shares_device = false;
  for (const auto& job : pipeline.jobs()) {
    threads = std::min(threads, job->host_threads());
    shares_device |= !job->runs_on_host();
  }
  const Index count =
      std::min({files, Index{jobs.value_or(threads)}, most_workers_in_address_space(),
                shares_device ? most_for_a_device : files});
  return {{static_cast<int>(count), shares_device}, threads};
}

double bytes_in(const std::filesystem::path& file) {
  std::error_code failure;
  const auto size = std::filesystem::file_size(file, failure);
  return failure ? 0 : static_cast<double>(size);
}

/// Leaves out each file that would keep one worker busy long after the others have finished.
void leave_out_largest(const Pipeline& pipeline, const Batch& batch, std::vector<Index>& files) {
  std::vector<double> bytes(batch.size());
  double total = 0;
  for (const Index file : files) total += bytes[file] = bytes_in(batch.file(file));
  while (!files.empty()) {
    const auto largest =
        std::ranges::max_element(files, {}, [&](Index file) { return bytes[file]; });
    const double share = total / workers_for(pipeline, std::ssize(files), {}).workers.count;
    if (bytes[*largest] <= 1.5 * share) return;
    total -= bytes[*largest];
    files.erase(largest);
  }
}

}  // namespace

// Reading every file twice would take too long, so the work is taken to follow the files' sizes.
BatchSample sample_of(const Batch& batch, std::span<const Index> files) {
  std::vector<std::pair<double, Index>> sizes;
  double total = 0;
  for (const Index file : files)
    total += sizes.emplace_back(std::max(bytes_in(batch.file(file)), 1.0), file).first;
  const auto median = sizes.begin() + (std::ssize(files) - 1) / 2;
  std::ranges::nth_element(sizes, median);
  return {median->second, total / median->first};
}

BatchPlan plan_batch(const Pipeline& pipeline, const Batch& batch, std::vector<Index> files,
                     std::optional<int> jobs) {
  const auto bakes = [](const Step& step) { return step.operation->bakes(); };
  if (std::ranges::any_of(batch.steps_for(0), bakes)) {
    if (!jobs || !std::ranges::all_of(pipeline.jobs(), &Job::runs_on_host)) return {};
  }
  std::erase_if(files, [&](Index file) { return !can_be_repeated(batch.steps_for(file)); });
  if (!jobs) leave_out_largest(pipeline, batch, files);
  BatchPlan plan = workers_for(pipeline, std::ssize(files), jobs);
  plan.files = std::move(files);
  return plan;
}

}  // namespace weft::io
