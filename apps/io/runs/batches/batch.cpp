#include "runs/batches/batch.hpp"

#include <glob.h>
#include <map>

#include "files/c_locale.hpp"
#include "files/files.hpp"

namespace weft::io {
namespace {

constexpr std::string_view name_mark = "{name}";

/// Whether a setting is a glob pattern. It is not if a file has exactly that name.
bool is_pattern(const Settings& settings, const std::string& key) {
  const auto path = settings.path(key);
  std::error_code ignored;
  return path && settings.value(key).get<std::string>().find_first_of("*?[") != std::string::npos &&
         !std::filesystem::exists(*path, ignored);
}

/// The files that match `path`. Only the part that the user has `written` is a pattern; the
/// config's folder before it is literal.
std::vector<std::filesystem::path> files_like(const std::string& path, const std::string& written) {
  const auto folder_end =
      std::mismatch(path.rbegin(), path.rend(), written.rbegin(), written.rend()).first.base();
  std::string pattern;
  for (auto letter = path.begin(); letter != path.end(); ++letter) {
    if (letter < folder_end && *letter != '/') pattern += '\\';
    pattern += *letter;
  }
  const formats::CLocaleScope c_locale;  // The locale decides the order of the files.
  glob_t found{};
  glob(pattern.c_str(), GLOB_MARK, nullptr, &found);
  std::vector<std::filesystem::path> files(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  std::erase_if(files, [](const std::filesystem::path& file) { return !file.has_filename(); });
  return files;
}

std::string name_in(const std::filesystem::path& file) {
  const std::string last = formats::lower_case(file.extension().string());
  return (last == ".gz" || last == ".fz" ? file.stem() : file).stem().string();
}

}  // namespace

Batch::Batch(const std::vector<Step>& steps, std::size_t step, std::string port)
    : steps_(steps), step_(step), port_(std::move(port)) {
  const Settings& settings = steps[step].settings;
  const std::filesystem::path pattern = settings.path(port_).value_or("");
  files_ = files_like(pattern.string(), settings.value(port_).get<std::string>());
  if (files_.empty())
    throw InputError(concat("no file is named like ", formats::quote(pattern),
                            "; check the path, and write \\[ for a bracket in a name"));
  std::map<std::string, std::filesystem::path> by_name;
  for (const std::filesystem::path& file : files_) {
    if (const auto [first, is_new] = by_name.emplace(name_in(file), file); !is_new) {
      throw InputError(concat(formats::quote(first->second), " and ", formats::quote(file),
                              " would have the same output; rename one, or narrow the pattern"));
    }
  }
}

std::optional<Batch> Batch::find(const std::vector<Step>& steps) {
  std::optional<Batch> batch;
  for (std::size_t i = 0; i < steps.size(); ++i) {
    for (const PortInfo& port : file_ports(*steps[i].operation)) {
      if (port.role == PortRole::output || !is_pattern(steps[i].settings, port.name)) continue;
      if (batch)
        throw InputError(concat("both '", batch->port_, "' and '", port.name,
                                "' are patterns; a batch has one"));
      batch = Batch(steps, i, port.name);
    }
  }
  for (const Step& step : steps) {
    for (const std::string& key : step.written_keys()) {
      const auto& text = step.settings.value(key).get<std::string>();
      if (batch.has_value() == (text.find(name_mark) != std::string::npos)) continue;
      throw InputError(batch ? concat("each file of the batch would be written to '", text,
                                      "'; put {name} in that path")
                             : concat('\'', text,
                                      "' is for a batch, and no input is a pattern; give one such "
                                      "as '*.png', in quotes"));
    }
  }
  return batch;
}

Value::List Batch::names() const {
  Value::List all;
  for (const std::filesystem::path& file : files_) all.emplace_back(name_in(file));
  return all;
}

std::vector<Step> Batch::steps_for(Index i) const {
  const std::string name = name_in(files_[i]);
  const auto filled = [&](std::string text) {
    for (std::size_t at = text.find(name_mark); at != std::string::npos;
         at = text.find(name_mark, at + name.size()))
      text.replace(at, name_mark.size(), name);
    return text;
  };
  std::vector<Step> steps = steps_;
  for (Step& step : steps) {
    // Other inputs may have {name} too, such as a mask for each file.
    for (const auto& keys : {step.written_keys(), step.read_keys()}) {
      for (const std::string& key : keys) {
        const std::string text = filled(step.settings.value(key).get<std::string>());
        step.settings.replace(key, step.settings.locate(key, text).string());
      }
    }
  }
  steps[step_].settings.replace(port_, files_[i].string());
  return steps;
}

}  // namespace weft::io
