// The public interface to files, from the same parts that a Job uses.
#include <weft/io/files.hpp>
#include <weft/system.hpp>

#include <set>

#include "runs/jobs/output_writer.hpp"
#include "runs/jobs/prepared_pictures.hpp"
#include "runs/options/file_flags.hpp"
#include "runs/options/path_text.hpp"

namespace weft::io {
namespace {

formats::FileOptions options_in(Session& session, formats::FileOptions options) {
  options.note = [&session](const std::string& message) { session.log(LogLevel::note, message); };
  options.threads = usable_cores();
  return options;
}

void write_output(Output output, const Data& data, const formats::FileOptions& options,
                  Session& session) {
  data.require_made();
  OutputWriter writer(std::move(output), options_in(session, options), session.ranks());
  writer.collect(data);
  writer.encode();
  writer.write(session);
}

}  // namespace

KeptData read(const std::filesystem::path& path, PortKind kind, const Options& options,
              const Callbacks& callbacks) {
  CallbackSession session(callbacks);
  const formats::FileOptions file_options = options_in(session, file_options_from(options));
  if (kind != PortKind::mask && !file_options.labels.empty())
    throw InputError("--label picks a part of a mask; read the file as a mask, or leave it out");
  std::vector<formats::Input> inputs;
  inputs.push_back(formats::read_data(path, {&kind, 1}, file_options, formats::Paging::at_once));
  require_parts_to_exist(inputs, file_options);
  return std::move(static_cast<KeptData&>(inputs[0].data));
}

void write(const std::filesystem::path& path, PortKind kind, const Data& data,
           const Options& options, const Callbacks& callbacks) {
  if (has_named_arrays(kind) ? data.arrays.empty() : !data.tensor) {
    data.require_made();
    throw InputError(concat("cannot write ", formats::quote(path), ": the data has no ",
                            has_named_arrays(kind) ? "named arrays" : "tensor"));
  }
  CallbackSession session(callbacks);
  const PortInfo port{.name = path.filename(), .help = "", .kind = kind};
  write_output(choose_form({port}, path), data, file_options_from(options), session);
}

struct PortFiles::State {
  Operation& operation;
  const OperationInfo& info;
  Callbacks callbacks;
  formats::FileOptions options;

  // From the last read().
  std::vector<formats::Input> inputs{};
  std::set<std::filesystem::path> real_paths{};
  std::optional<PreparedPictures> pictures{};

  [[nodiscard]] Output output_for(const std::string& port,
                                  const std::filesystem::path& path) const {
    const std::vector<PortInfo> forms = forms_of(info, port);
    if (forms.empty() || forms[0].role != PortRole::output)
      throw InputError(concat('\'', info.name, "' has no output '", port, '\''));
    Output output = choose_form(forms, path);
    output.replaces_input = real_paths.contains(formats::real_path(path));
    return output;
  }
};

PortFiles::PortFiles(Operation& operation, const OperationInfo& info, const Options& options,
                     const Callbacks& callbacks)
    : state_(
          std::make_unique<State>(State{operation, info, callbacks, file_options_from(options)})) {}

PortFiles::~PortFiles() = default;

void PortFiles::read(const std::map<std::string, std::filesystem::path>& inputs) {
  State& state = *state_;
  std::vector<OptionInfo> declared;
  for (const PortInfo& port : file_ports(state.info)) {
    if (port.role != PortRole::output)
      declared.push_back({.name = port.name, .help = "", .type = ValueType::text});
  }
  Options paths;
  for (const auto& [port, path] : inputs)
    paths.emplace_back(port, path.native().starts_with("~/") ? path.string() : literal_text(path));
  Settings settings(std::nullopt, paths);
  settings.resolve(declared);

  CallbackSession session(state.callbacks);
  state.real_paths.clear();
  try {
    InputCache unused;  // The files may have changed since the last call.
    state.inputs = bind_inputs(state.info, settings, options_in(session, state.options),
                               state.operation, session, unused);
    require_mask_for_labels(state.info, state.operation, state.options);
    state.pictures.emplace(state.info, state.operation, options_in(session, state.options));
  } catch (...) {
    clear_file_inputs(state.info, state.operation);  // Their memory may have been freed.
    throw;
  }
  for (const auto& [port, path] : inputs)
    state.real_paths.insert(formats::real_path(settings.path(port).value_or(path)));
}

void PortFiles::prepare(const std::string& port, const std::filesystem::path& path) {
  const Output output = state_->output_for(port, path);
  const formats::OutputFile write_check(path);
  state_->operation.data(output.port.name).is_wanted = true;
}

void PortFiles::write(const std::string& port, const std::filesystem::path& path) {
  State& state = *state_;
  Output output = state.output_for(port, path);
  if (state.pictures) state.pictures->finish_outputs();
  const Data& data = state.operation.data(output.port.name);
  CallbackSession session(state.callbacks);
  write_output(std::move(output), data, state.options, session);
}

}  // namespace weft::io
