#include <weft/backend.hpp>

#include <weft/extensions/placement.h>
#include <weft/error.hpp>

#include <algorithm>

namespace weft {
namespace {

template <class Function>
std::string device_fault(const weft_plugin& plugin, Function weft_devices::* function, int device) {
  const auto* devices = extension_of<weft_devices>(plugin, WEFT_EXTENSION_DEVICES);
  try {
    if (devices != nullptr) abi::call(devices->*function, &plugin, device);
    return "";
  } catch (const Error& failure) {
    return failure.what();
  }
}

}  // namespace

bool Backend::answers_to(const std::string& name) const {
  return name == this->name() || std::ranges::count(aliases(), name) > 0;
}

std::string Backend::summary() const {
  return library_->fault().empty() ? abi::text_of(library_->table().summary) : "";
}

const Backend::Probe& Backend::probe() const {
  std::call_once(probed_, [this] {
    const auto found = [](void* list, const char* device) {
      static_cast<Probe*>(list)->devices.push_back(abi::text_of(device));
    };
    try {
      const weft_plugin& plugin = library_->table();
      if (plugin.probe != nullptr) abi::call(plugin.probe, &plugin, +found, &probe_);
    } catch (const std::exception& failure) {
      probe_.usable = false;
      probe_.reason = failure.what();
    }
  });
  return probe_;
}

std::string Backend::acquire(int device) const {
  return device_fault(library_->table(), &weft_devices::acquire, device);
}

std::string Backend::inspect(int device) const {
  return device_fault(library_->table(), &weft_devices::inspect, device);
}

int Backend::threads(int requested, int cores) const {
  const weft_plugin& plugin = library_->table();
  return plugin.threads != nullptr ? std::max(1, plugin.threads(&plugin, requested, cores)) : 1;
}

std::shared_ptr<Communicator> Backend::connect() const {
  const weft_plugin& plugin = library_->table();
  const weft_communicator* communicator = nullptr;
  abi::call(plugin.connect, &plugin, &communicator);
  if (communicator == nullptr || communicator->size < sizeof(weft_communicator) ||
      communicator->all_gather == nullptr || communicator->exchange == nullptr) {
    throw Error(concat("'", name(), "' gave no whole communicator"));
  }
  return std::make_shared<abi::RemoteCommunicator>(*communicator);
}

}  // namespace weft
