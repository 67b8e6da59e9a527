#include "plugins.hpp"

#include <weft/extensions/python.h>
#include <weft/gather.hpp>

#include "common/fpie_backends.hpp"
#include "instance.hpp"
#include "values.hpp"

namespace weft::python {
namespace {

/// It is never destroyed, since daemon threads may still use it while the process exits.
struct Interpreter {
  std::string executable;
  nb::object open_server;
  std::shared_ptr<const Registry> registry;
};

Interpreter& interpreter() {
  static Interpreter& one = *new Interpreter;
  return one;
}

struct Server {
  nb::object object;
  nb::bytes answer;
};

weft_status open_server(const char* id, void** server, weft_error* error) {
  return abi::guard(error, [&] {
    with_gil([&] {
      const nb::object opened =
          call_python(interpreter().open_server, nb::make_tuple(to_python(std::string(id))));
      *server = opened.is_none() ? nullptr : new Server{opened, {}};
    });
  });
}

weft_status ask_server(void* self, const char* request, Index request_bytes, const char** answer,
                       Index* answer_bytes, weft_error* error) {
  return abi::guard(error, [&] {
    with_gil([&] {
      Server& server = *static_cast<Server*>(self);
      server.answer = nb::bytes(call_python(server.object.attr("answer"),
                                            nb::make_tuple(nb::bytes(request, request_bytes))));
      *answer = server.answer.c_str();
      *answer_bytes = static_cast<Index>(server.answer.size());
    });
  });
}

void close_server(void* self) {
  with_gil([&] {
    const std::unique_ptr<Server> server(static_cast<Server*>(self));
    const nb::error_scope unwinding;  // An operation may be destroyed while an exception is raised.
    try {
      call_python(server->object.attr("close"), nb::tuple());
    } catch (nb::python_error& raised) {
      raised.discard_as_unraisable(server->object);
    }
  });
}

const void* host_extension(const char* name) {
  static const weft_python table{interpreter().executable.c_str(), open_server, ask_server,
                                 close_server};
  return std::string_view(name) == WEFT_EXTENSION_PYTHON ? &table : nullptr;
}

void embed(nb::handle executable, nb::callable open) {
  if (embedding()) return;  // The package may be imported again.
  interpreter().executable = text_from(executable);
  interpreter().open_server = std::move(open);
  set_embedding({.extension = host_extension});
}

/// Returns a line for each library in a folder that is not used.
nb::list load_plugin(nb::handle named) {
  const std::filesystem::path path = std::filesystem::absolute(text_from(named));
  const auto with_it = std::make_shared<const Registry>(plugin_search_path({path}));
  nb::list unused;
  for (const auto& [library, reason] : with_it->rejections()) {
    if (library == path) throw InputError(concat(path.string(), ": ", reason));
    if (library == path / library.filename())
      unused.append(to_python(concat(library.string(), " is not used: ", reason)));
  }
  Embedding host = embedding().value_or(Embedding());
  host.plugins.insert(host.plugins.begin(), path);
  set_embedding(std::move(host));
  interpreter().registry = with_it;
  return unused;
}

nb::dict describe(nb::handle name) {
  const auto plugins = registry();
  const OperationInfo& info = plugins->describe(text_from(name));
  const nb::dict fields;
  fields["name"] = to_python(info.name);
  fields["summary"] = to_python(info.summary);
  fields["kind"] = static_cast<int>(info.kind);
  fields["ports"] = list_of(info.ports);
  fields["options"] = list_of(info.options);
  fields["host_options"] = list_of(host_options_for(info));
  return fields;
}

nb::list describe_backends() {
  const auto plugins = registry();
  nb::list all;
  for (const auto& backend : plugins->backends()) {
    without_gil([&] { (void)backend->probe(); });
    const Backend::Probe& probe = backend->probe();
    all.append(nb::make_tuple(to_python(backend->name()), to_python(backend->summary()),
                              probe.usable, to_python(probe.reason), list_of(probe.devices)));
  }
  return all;
}

std::shared_ptr<Communicator> connect(nb::handle backend) {
  std::shared_ptr<Communicator> ranks;
  without_gil(
      [&, plugins = registry(), name = text_from(backend)] { ranks = plugins->connect(name); });
  return ranks;
}

nb::bytes broadcast_bytes(nb::handle backend, const nb::bytes& data) {
  const auto ranks = connect(backend);
  std::string bytes(data.c_str(), data.size());
  without_gil([&] { bytes = broadcast(*ranks, std::move(bytes)); });
  return nb::bytes(bytes.data(), bytes.size());
}

}  // namespace

std::shared_ptr<const Registry> registry() {
  std::shared_ptr<const Registry>& made = interpreter().registry;
  if (!made) made = std::make_shared<const Registry>();
  return made;
}

void bind_plugins(nb::module_& module) {
  module.def("embed", embed);
  module.def("load_plugin", load_plugin);
  module.def("describe", describe);
  module.def("operation_names", [] { return list_of(registry()->operation_names()); });
  module.def("backends", describe_backends);
  module.def("rank", [](nb::handle backend) { return connect(backend)->rank(); });
  module.def("broadcast", broadcast_bytes);
  module.def("fpie_backends", [] {
    nb::list names;
    for (const fpie::StandIn& usable : fpie::stand_ins(*registry()))
      names.append(to_python(usable.name));
    return names;
  });
  module.def("fpie_stand_in", [](nb::handle name) {
    const fpie::StandIn chosen = fpie::choose_stand_in(*registry(), text_from(name));
    return nb::make_tuple(to_python(chosen.name), to_python(chosen.backend), chosen.always_jacobi);
  });
}

}  // namespace weft::python
