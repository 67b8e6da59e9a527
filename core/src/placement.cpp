// How the registry chooses a backend and a device for a job.
#include <weft/extensions/placement.h>
#include <weft/options.hpp>
#include <weft/registry.hpp>

#include <unistd.h>
#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <limits>
#include <string_view>

#include "control_group.hpp"

namespace weft {
namespace {

constexpr int any_rank = std::numeric_limits<int>::max();

bool lacks_device_file(const PluginIndex& index) {
  const auto exists = [](const std::string& file) { return access(file.c_str(), F_OK) == 0; };
  return !index.device_files.empty() && std::ranges::none_of(index.device_files, exists);
}

const weft_estimate* estimate_of(const PluginLibrary& library, const std::string& operation) {
  return extension_of<weft_estimate>(library.table_of(operation), WEFT_EXTENSION_ESTIMATE);
}

/// The user's own figure for what starting a backend takes.
std::optional<double> given_start_seconds() {
  const char* variable = std::getenv("WEFT_START_SECONDS");
  const std::string_view text = variable != nullptr ? variable : "";
  if (text.empty()) return std::nullopt;
  double seconds = 0;
  const auto [end, fault] = std::from_chars(text.begin(), text.end(), seconds);
  if (fault == std::errc() && end == text.end() && seconds >= 0) return seconds;
  throw InputError(
      concat("WEFT_START_SECONDS must be a number of seconds, such as 0.5, not ", excerpt(text)));
}

/// Acquires the device that the placement names, or else the first free one from this rank's turn
/// on. Returns why there is none, or else an empty text.
std::string acquire_device(const Backend& backend, Placement& placement) {
  const int devices = std::max(1, static_cast<int>(backend.probe().devices.size()));
  const int first = placement.device.value_or(placement.communicator->local_rank() % devices);
  if (first < 0 || first >= devices) {
    throw InputError(concat("the backend '", backend.name(), "' has no device ", first,
                            "; its last is ", devices - 1, ", as `weft doctor` shows"));
  }
  const std::string fault = backend.acquire(first);
  if (fault.empty()) {
    placement.device = first;
    return "";
  }
  const std::string reason = concat("device ", first, ' ', fault);
  if (placement.device) throw Error(concat("on the backend '", backend.name(), "', ", reason));
  for (int turn = 1; turn < devices; ++turn) {
    if (!backend.acquire((first + turn) % devices).empty()) continue;
    placement.device = (first + turn) % devices;
    return "";
  }
  return devices > 1 ? "no device can be used, as `weft doctor` shows: " + reason : reason;
}

}  // namespace

const Backend* Registry::for_small_jobs(const std::string& operation) const {
  for (const auto& backend : backends_) {
    if (!backend->has_overhead() && provider(operation, *backend) != nullptr &&
        !lacks_device_file(backend->library().index()) && backend->probe().usable)
      return backend.get();
  }
  return nullptr;
}

bool Registry::chooses_by_size(const std::string& operation, const Placement& placement) const {
  if (!is_automatic(placement.backend) || placement.device || placement.stream != nullptr)
    return false;
  const Backend* small = for_small_jobs(operation);
  const auto is_rival = [&](const auto& backend) {
    return backend->has_overhead() && backend->rank() >= small->rank() &&
           provider(operation, *backend) != nullptr;
  };
  return small != nullptr && std::ranges::any_of(backends_, is_rival) &&
         estimate_of(*provider(operation, *small), operation) != nullptr;
}

Work Registry::estimate(const std::string& operation, const Options& options,
                        const std::map<std::string, Data>& inputs) const {
  const Backend* small = for_small_jobs(operation);
  if (small == nullptr) return {};
  const PluginLibrary& library = *provider(operation, *small);
  const weft_estimate* estimate = estimate_of(library, operation);
  if (estimate == nullptr) return {};

  Work work;
  abi::DataStore store;
  std::vector<weft_data> ports;
  for (const PortInfo& port : library.describe(operation).ports) {
    const Data data = inputs.contains(port.name) ? inputs.at(port.name) : Data();
    ports.push_back(store.to_c(data));
    // The outputs are taken to be as large as the inputs.
    for (const Tensor& tensor : data.tensors()) {
      if (tensor.bytes() != nullptr)
        work.bytes += 2 * static_cast<double>(tensor.shape(0) * tensor.row_bytes());
    }
  }
  abi::ValueStore values;
  const weft_value table = values.to_c(resolve(library.describe(operation).options, options));
  try {
    abi::call(estimate->core_seconds, &library.table_of(operation), &table, ports.data(),
              &work.core_seconds);
  } catch (const InputError&) {
    return {};  // The run will refuse the input, and needs no device for that.
  }
  return work;
}

// The device's own time is left out, since it is a small part of the CPU's.
bool Registry::pays_off(const Backend& backend, const std::string& operation,
                        const Placement& placement) const {
  constexpr int most_speed_up = 8;  // More threads than this mostly wait for memory.
  if (!backend.has_overhead() || !placement.work || !chooses_by_size(operation, placement))
    return true;
  const PluginIndex& overhead = backend.library().index();
  const double start = given_start_seconds().value_or(overhead.start_seconds);
  const Communicator& ranks = *placement.communicator;
  const int threads = for_small_jobs(operation)->threads(placement.threads, cores_for(ranks));
  const double saved = placement.work->core_seconds / std::min(threads, most_speed_up) -
                       placement.work->bytes * overhead.seconds_per_byte;
  return start == 0 || saved / ranks.ranks() > start;
}

const Backend& Registry::choose_best(const std::string& operation, const Objection& before_probe,
                                     const Objection& after_probe) const {
  require_operation(operation);
  std::vector<std::string> reasons;
  for (const auto& backend : backends_) {
    if (provider(operation, *backend) == nullptr) continue;
    std::string reason = before_probe ? before_probe(*backend) : "";
    if (const PluginIndex& index = backend->library().index(); lacks_device_file(index))
      reason = "there is no " + index.device_files[0];
    if (reason.empty() && backend->probe().usable) {
      reason = after_probe ? after_probe(*backend) : "";
      if (reason.empty()) return *backend;
    }
    reasons.push_back(backend->name() + ": " + (reason.empty() ? backend->probe().reason : reason));
  }
  if (reasons.empty()) reasons.emplace_back("none of its family is installed; see `weft doctor`");
  throw Error(concat("no backend can run '", operation, "' here (", join(reasons, "; "), ")"));
}

Placement Registry::place_up_to(int highest_rank, const std::string& operation,
                                Placement placement) const {
  if (placement.threads < 0 || placement.block_size < 0) {
    throw InputError("a number of threads cannot be negative");
  }
  if (!placement.communicator) placement.communicator = connect(placement.backend);
  const auto is_unsuited = [&](const Backend& backend) {
    if (backend.rank() > highest_rank) return "another rank cannot use it";
    return pays_off(backend, operation, placement) ? "" : "the job is too small for it";
  };
  const auto lacks_free_device = [&](const Backend& backend) {
    std::string reason = acquire_device(backend, placement);
    if (!reason.empty() && placement.log)
      placement.log(LogLevel::note, concat('\'', backend.name(), "' is passed over: ", reason));
    return reason;
  };
  const bool is_named = !is_automatic(placement.backend);
  const Backend& backend = is_named ? choose(operation, placement.backend)
                                    : choose_best(operation, is_unsuited, lacks_free_device);
  if (const std::string reason = is_named ? acquire_device(backend, placement) : "";
      !reason.empty())
    throw Error(concat("the backend '", backend.name(), "' cannot run: ", reason));

  const Backend* connector = split(placement.backend).first;
  placement.backend = concat(connector != nullptr ? connector->name() + '+' : "", backend.name());
  placement.threads = backend.threads(placement.threads, cores_for(*placement.communicator));
  return placement;
}

Placement Registry::place(const std::string& operation, Placement placement) const {
  return place_up_to(any_rank, operation, std::move(placement));
}

// Families cut up their work differently, so all ranks go down to the lowest backend that any got.
Placement Registry::place_together(const std::string& operation, Placement placement) const {
  if (!placement.communicator) placement.communicator = connect(placement.backend);
  for (int highest_rank = any_rank;;) {
    Placement placed = place_up_to(highest_rank, operation, placement);
    const int own =
        is_automatic(placement.backend) ? choose(operation, placed.backend).rank() : any_rank;
    std::vector<int> all = all_gather(*placement.communicator, own);
    std::erase(all, any_rank);
    if (all.empty() || std::ranges::min(all) == std::ranges::max(all)) return placed;
    highest_rank = std::ranges::min(all);
  }
}

}  // namespace weft
