#include "runs/options/settings.hpp"

#include <algorithm>
#include <utility>

#include "runs/options/nested_values.hpp"
#include "runs/options/path_text.hpp"

namespace weft::io {
namespace {

bool has(const Options& options, const std::string& name) {
  return std::ranges::find(options, name, &Options::value_type::first) != options.end();
}

/// Turns integers into text, for an option that takes a name or a number.
Value numbers_as_text(const Value& value) {
  if (value.type() == ValueType::integer) return to_string(value);
  if (value.type() != ValueType::list) return value;
  Value::List items = value.get<Value::List>();
  for (Value& item : items) item = numbers_as_text(item);
  return items;
}

/// Converts a value to the option's declared type. Text for a table is parsed as TOML, as after
/// --set.
Value as_declared(const OptionInfo& option, const Value& value) {
  if (option.type == ValueType::text && (option.name == "hdu" || option.name == "columns"))
    return numbers_as_text(value);
  const auto* text = value.get_if<std::string>();
  if (option.type != ValueType::table || text == nullptr) return value;
  try {
    return parse_setting(*text);
  } catch (const InputError& failure) {
    throw OptionError(option.name, failure.what());
  }
}

/// The option that `key` names, or that it names a part of; or null.
const OptionInfo* option_for(const std::vector<OptionInfo>& declared, const std::string& key) {
  auto option = std::ranges::find(declared, key, &OptionInfo::name);
  if (option == declared.end())
    option = std::ranges::find(declared, head_of(key), &OptionInfo::name);
  return option != declared.end() ? &*option : nullptr;
}

/// The last of the keys that name a part of an option, and have a bearing on the part `failed`.
const std::string* key_for_part(const Options& layer, const std::string& failed) {
  const std::string* found = nullptr;
  for (const auto& [key, value] : layer) {
    if (key == head_of(key) || head_of(key) != head_of(failed)) continue;
    const std::string own = bracketed(key);
    if (own.starts_with(failed) || failed.starts_with(own)) found = &key;
  }
  return found;
}

}  // namespace

Settings::Settings(std::optional<Config> config, Options overrides)
    : config_(std::move(config)), overrides_(std::move(overrides)) {}

std::vector<const Options*> Settings::layers() const {
  if (!config_) return {&inherited_.values, &overrides_};
  return {&inherited_.values, &config_->values(), &overrides_};
}

Options Settings::given_for(const std::vector<OptionInfo>& declared) const try {
  Options given;
  for (const Options* layer : layers()) {
    for (const auto& item : *layer) {
      const std::string& key = item.first;
      const OptionInfo* option = option_for(declared, key);
      if (option == nullptr || replaced_.contains(option->name)) continue;
      const auto value_for = [&](const OptionInfo& part) {
        return with_base_of_option(part, as_declared(part, item.second), key, *layer);
      };
      if (key == option->name) {
        given.emplace_back(key, value_for(*option));
        continue;
      }
      const auto whole = std::find_if(given.rbegin(), given.rend(),
                                      [&](const auto& one) { return one.first == option->name; });
      Value changed =
          with_part(*option, whole != given.rend() ? whole->second : Value(), key, value_for);
      given.emplace_back(option->name, std::move(changed));
    }
  }
  for (const auto& [name, value] : replaced_) {
    if (declares(declared, name)) given.emplace_back(name, value);
  }
  return given;
} catch (const OptionError& failure) {
  throw InputError(describe(failure));
}

// All file names within one option start from one folder. A part of the option may come from
// elsewhere, and so have names that start from another.
Value Settings::with_base_of_option(const OptionInfo& option, const Value& value,
                                    const std::string& key, const Options& layer) const {
  if (&layer == &inherited_.values) return value;
  return with_files_renamed(
      option, value, key, [&](const OptionInfo&, const std::string& part, const std::string& text) {
        const std::filesystem::path from =
            config_ && &layer != &overrides_ ? config_->folder_of(part) : "";
        const std::filesystem::path to = base_of(head_of(key));
        try {
          return from == to ? text : literal_text(path_seen_from(to, path_from(from, text)));
        } catch (const InputError& failure) {
          throw OptionError(bracketed(part), failure.what());
        }
      });
}

std::string Settings::operation() const {
  const OptionInfo key{.name = "operation", .help = "", .type = ValueType::text, .required = true};
  Options given = given_for({key});
  // Without the key, one that looks like it is reported as misspelt.
  for (const Options* layer : layers()) {
    for (const auto& [name, value] : *layer) {
      if (given.empty() && near_miss(name, {key.name})) given.emplace_back(name, Value());
    }
  }
  Settings early = *this;
  early.check({key}, given);
  return early.value(key.name).get<std::string>();
}

void Settings::resolve(const std::vector<OptionInfo>& declared) {
  for (const Options* layer : layers()) {
    for (const auto& [name, value] : *layer) {
      const bool is_known =
          option_for(declared, name) != nullptr || (config_ && name == "operation");
      if (!is_known) check(declared, {{name, Value()}});  // Throws, with the nearest name.
    }
  }
  resolve_known(declared);
}

void Settings::resolve_known(const std::vector<OptionInfo>& declared) {
  check(declared, given_for(declared));
}

void Settings::inherit(StoredOptions earlier, std::vector<OptionInfo> declared) {
  std::erase_if(earlier.values, [&](const auto& item) {
    return is_given(item.first) || !declares(declared, item.first);
  });
  std::erase_if(declared,
                [&](const OptionInfo& option) { return !has(earlier.values, option.name); });
  inherited_ = std::move(earlier);
  resolve_known(declared);
}

void Settings::check(const std::vector<OptionInfo>& declared, const Options& given) try {
  Values values = *resolved_;
  for (auto& [name, value] : weft::resolve(declared, given))
    values[name] = std::make_shared<Value>(std::move(value));
  resolved_ = std::make_shared<Values>(std::move(values));
} catch (const OptionError& failure) {
  throw InputError(describe(failure));
}

std::string Settings::describe(const OptionError& failure) const {
  const std::string& key = failure.key();
  const std::string name = head_of(key);
  const auto about_part = [&](const std::string& part) {
    return bracketed(part) == bracketed(key) ? ' ' + failure.cause()
                                             : concat(": ", excerpt(key, 80), ' ', failure.cause());
  };
  if (const std::string* flag = key_for_part(overrides_, bracketed(key)))
    return concat("--set ", abridge(*flag, 80), about_part(*flag));
  const std::string* given = config_ ? key_for_part(config_->values(), bracketed(key)) : nullptr;
  if (config_ && given != nullptr)
    return concat(config_->place_of(*given), ": the key ", excerpt(*given, 80), about_part(*given));
  if (has(inherited_.values, name) && !is_given(name)) {
    return concat(inherited_.source, ": the option ", excerpt(key, 80), ' ', failure.cause(),
                  "; give --", name, " anew");
  }
  if (!config_ || has(overrides_, name)) {
    return concat("--", abridge(key.find('.') == std::string::npos ? name : key, 80), ' ',
                  failure.cause());
  }
  return concat(config_->place_of(key), ": the key ", excerpt(key, 80), ' ', failure.cause());
}

bool Settings::is_given(const std::string& name) const {
  return replaced_.contains(name) || has(overrides_, name) ||
         (config_ && config_->find(name) != nullptr);
}

std::filesystem::path Settings::base_of(const std::string& name) const {
  if (const auto kept = replaced_bases_.find(name); kept != replaced_bases_.end())
    return kept->second;
  if (replaced_.contains(name) || has(overrides_, name)) return {};
  if (config_ && config_->find(name) != nullptr) return config_->folder_of(name);
  const auto base = inherited_.bases.find(name);
  return base != inherited_.bases.end() ? base->second : std::filesystem::path();
}

void Settings::replace(const std::string& name, const Value& value) {
  replaced_[name] = value;
  replaced_bases_.erase(name);
}

void Settings::change_value(const std::string& name, Value value) {
  replaced_bases_.insert_or_assign(name, base_of(name));
  replaced_[name] = std::move(value);
}

void Settings::set_path(const std::string& name, const std::filesystem::path& path) {
  replace(name, literal_text(path));
}

const Value& Settings::value(const std::string& name) const {
  if (const auto replaced = replaced_.find(name); replaced != replaced_.end())
    return replaced->second;
  const auto found = resolved_->find(name);
  if (found == resolved_->end()) throw Error(concat("the setting '", name, "' is not declared"));
  return *found->second;
}

std::filesystem::path Settings::locate(const std::string& name, const Value& text) const try {
  return path_from(base_of(name), text.get<std::string>());
} catch (const InputError& failure) {
  throw InputError(describe({name, failure.what()}));
}

std::optional<std::filesystem::path> Settings::path(const std::string& name) const {
  if (value(name).type() == ValueType::none) return std::nullopt;
  return locate(name, value(name));
}

std::vector<std::filesystem::path> Settings::paths(const std::string& name) const {
  std::vector<std::filesystem::path> all;
  for (const Value& item : value(name).get<Value::List>()) all.push_back(locate(name, item));
  return all;
}

Placement placement_from(const Settings& settings) {
  const auto number = [&](const char* name) {
    return static_cast<int>(settings.value(name).get<Index>());
  };
  return {.backend = settings.value("backend").get<std::string>(),
          .threads = number("threads"),
          .device =
              settings.value("device") == Value() ? std::nullopt : std::optional(number("device")),
          .block_size = number("block-size")};
}

}  // namespace weft::io
