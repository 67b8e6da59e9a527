#include "files.hpp"

#include <weft/io/files.hpp>
#include <weft/io/run.hpp>
#include <weft/stopwatch.hpp>
#include <weft/system.hpp>

#include "arrays.hpp"
#include "formats/video/clip.hpp"
#include "runs/options/file_flags.hpp"
#include "runs/reports/report_table.hpp"
#include "values.hpp"

namespace weft::python {
namespace {

/// Passes the log on to `log`, and lets Ctrl-C stop the work.
///
/// An exception from Python only asks the work to stop, so that a run can save its checkpoint.
/// without_gil() throws it afterwards.
class Listener {
 public:
  explicit Listener(nb::handle log) : log_(log) {}

  void call(const std::function<void()>& python) {
    try {
      if (!has_raised_) with_gil(python);
    } catch (const Error&) {
      has_raised_ = true;
    }
  }

  /// Whether it is time to take the GIL again. Another Python thread may hold it for milliseconds.
  static bool is_due(Stopwatch& since_last) {
    constexpr double interval = 0.05;
    if (since_last.seconds() < interval) return false;
    since_last = {};
    return true;
  }

  io::Callbacks callbacks() {
    return {.log =
                [this](LogLevel level, const std::string& text) {
                  call([&] {
                    call_python(log_, nb::make_tuple(level == LogLevel::warning, to_python(text)));
                  });
                },
            .should_stop =
                [this] {
                  if (is_due(since_signals_)) call(raise_for_signal);
                  return has_raised_;
                }};
  }

 private:
  static void raise_for_signal() {
    if (PyErr_CheckSignals() != 0) throw nb::python_error();
  }

  nb::handle log_;
  Stopwatch since_signals_;
  bool has_raised_ = false;
};

nb::dict report_to_python(const io::Report& report) {
  const nb::dict fields;
  fields["operation"] = to_python(report.operation);
  fields["backend"] = to_python(report.backend);
  fields["threads"] = report.threads;
  fields["ranks"] = report.ranks;
  fields["seconds"] = report.seconds;
  fields["metrics"] = to_python(report.metrics);
  fields["converged"] = report.converged ? nb::cast(*report.converged) : nb::none();
  fields["step"] = to_python(report.step);
  fields["input"] = to_python(report.input);
  fields["error"] = to_python(report.error);
  fields["is_bad_input"] = report.is_bad_input;
  fields["status"] = io::word_for(report.status);
  fields["combination"] = to_python(Value(report.combination));
  fields["options"] = to_python(Value(report.options));
  Value::List inputs;
  for (const io::InputRecord& input : report.inputs) inputs.emplace_back(io::table_of(input));
  fields["inputs"] = to_python(Value(inputs));
  fields["outputs"] = to_python(Value(Value::List(report.outputs.begin(), report.outputs.end())));
  return fields;
}

nb::list run_config(nb::handle config, const nb::dict& overrides, nb::handle log, nb::handle show,
                    nb::handle write_line, nb::handle should_save) {
  Listener listener(log);
  Stopwatch since_shown;
  io::Callbacks callbacks = listener.callbacks();
  callbacks.progress = [&](const std::string& operation, const Progress& progress) {
    if (!Listener::is_due(since_shown) && !progress.done) return;
    std::vector<Metric> live = progress.metrics;
    std::erase_if(live, [](const Metric& metric) { return !metric.is_live; });
    listener.call([&] {
      call_python(show, nb::make_tuple(to_python(operation), progress.fraction, to_python(live)));
    });
  };
  callbacks.progress_line = [&](const std::string& line) {
    listener.call([&] { call_python(write_line, nb::make_tuple(to_python(line))); });
  };
  if (!should_save.is_none()) {
    callbacks.should_save = [&] {
      bool saves = false;
      listener.call(
          [&] { saves = static_cast<bool>(nb::bool_(call_python(should_save, nb::tuple()))); });
      return saves;
    };
  }
  std::vector<io::Report> reports;
  try {
    without_gil([&, path = text_from(config), options = options_from(overrides)] {
      reports = io::run_config(path, options, callbacks);
    });
  } catch (const io::OutOfTime& stop) {
    PyErr_SetString(PyExc_TimeoutError, stop.what());
    throw nb::python_error();
  }
  nb::list list;
  for (const io::Report& report : reports) list.append(report_to_python(report));
  return list;
}

nb::tuple read_file(nb::handle file, int kind, const nb::dict& flags, nb::handle log) {
  Listener listener(log);
  KeptData data;
  without_gil([&, path = text_from(file), options = options_from(flags)] {
    data = io::read(path, static_cast<PortKind>(kind), options, listener.callbacks());
  });
  return to_python(data);
}

void write_file(nb::handle file, int kind, nb::handle content, const nb::dict& flags,
                nb::handle log) {
  Listener listener(log);
  const KeptData data = data_from(content);
  if (data.is_on_device()) throw InputError("an array must be in host memory to be written");
  without_gil([&, path = text_from(file), options = options_from(flags)] {
    io::write(path, static_cast<PortKind>(kind), data, options, listener.callbacks());
  });
}

formats::FileOptions clip_options(const nb::dict& flags) {
  formats::FileOptions options = io::file_options_from(options_from(flags));
  options.threads = usable_cores();
  return options;
}

class FrameReader {
 public:
  FrameReader(nb::handle file, const nb::dict& flags, bool allows_url) {
    without_gil([&, path = text_from(file), options = clip_options(flags)] {
      const PortKind kind = options.labels.empty() ? PortKind::image : PortKind::mask;
      reader_ = formats::open_clip(path, kind, options, allows_url);
    });
  }

  [[nodiscard]] double fps() const { return reader_->fps.value_or(0); }

  /// None after the last frame.
  nb::object next(nb::handle log) {
    std::optional<formats::Frame> frame;
    without_gil([&] { frame = reader_->next(); });
    if (!frame) return nb::none();
    for (const std::string& note : frame->notes)
      call_python(log, nb::make_tuple(false, to_python(note)));
    return to_python(*frame);
  }

 private:
  std::unique_ptr<formats::ClipReader> reader_;
};

/// next_frame() gives a port's data, or None at the end.
Index write_frames(nb::handle file, nb::handle next_frame, nb::handle model, const nb::dict& flags,
                   nb::handle log) {
  formats::ClipRequest request{.path = text_from(file),
                               .options = clip_options(flags),
                               .model = text_from(model),
                               .inputs = {text_from(model)},
                               .is_whole = false};
  // They are shown afterwards, when Python has no exception under way.
  std::vector<std::pair<bool, std::string>> messages;
  request.options.note = [&](const std::string& text) { messages.emplace_back(false, text); };
  request.warn = [&](const std::string& text) { messages.emplace_back(true, text); };
  const auto produce = [&](const formats::FrameSink& sink) {
    for (Index number = 1;; ++number) {
      formats::Frame copy;  // Python may use its array again.
      with_gil([&] {
        const nb::object data = call_python(next_frame, nb::tuple());
        if (!data.is_none()) copy.tensor = copy.copy(data_from(data).tensor);
      });
      if (!copy.tensor) return;
      copy.number = number;
      sink(copy, copy);
    }
  };
  Index frames = 0;
  std::exception_ptr failure;
  try {
    without_gil([&] { frames = formats::write_clip(request, produce); });
  } catch (...) {
    failure = std::current_exception();
  }
  for (const auto& [is_warning, text] : messages)
    call_python(log, nb::make_tuple(is_warning, to_python(text)));
  if (failure) std::rethrow_exception(failure);
  return frames;
}

}  // namespace

void bind_files(nb::module_& module) {
  module.def("run", run_config, nb::arg(), nb::arg(), nb::arg(), nb::arg(), nb::arg(),
             nb::arg().none());
  module.def("read", read_file);
  module.def("write", write_file);
  module.def("is_clip", [](nb::handle file) { return formats::is_clip_name(text_from(file)); });
  module.def("write_frames", write_frames);
  nb::class_<FrameReader>(module, "FrameReader")
      .def(nb::init<nb::handle, const nb::dict&, bool>())
      .def_prop_ro("fps", &FrameReader::fps)
      .def("next", &FrameReader::next);
}

}  // namespace weft::python
