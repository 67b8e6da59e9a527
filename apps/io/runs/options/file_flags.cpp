#include "runs/options/file_flags.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "formats/csv/table.hpp"

namespace weft::io {
namespace {

template <class T>
std::optional<T> optional_of(const Value& value) {
  const T* held = value.get_if<T>();
  return held != nullptr ? std::optional(*held) : std::nullopt;
}

std::optional<char> character_named(const Value& value) {
  static const std::map<std::string, char> characters{{"comma", ','},
                                                      {"semicolon", ';'},
                                                      {"tab", '\t'},
                                                      {"bar", '|'},
                                                      {"blank", ' '},
                                                      {"point", '.'},
                                                      {"none", formats::no_separator}};
  const auto* name = value.get_if<std::string>();
  return name != nullptr ? std::optional(characters.at(*name)) : std::nullopt;
}

const std::vector<OptionInfo>& all_file_flags() {
  using enum ValueType;
  static const std::vector<OptionInfo> flags{
      {.name = "hdu",
       .help = "the HDU to read from a FITS file, counted from 0; usually its only science image",
       .type = text},
      {.name = "page",
       .help = "the page to read from a TIFF or an animation, counted from 1",
       .type = integer,
       .minimum = 1},
      {.name = "layer",
       .help = "the layer to read from an EXR file; usually the one with the finished picture",
       .type = text},
      {.name = "label",
       .help = "the values of a label image that make up the mask; usually all but 0",
       .type = integer,
       .length = WEFT_ANY_LENGTH,
       .default_value = Value::List{}},
      {.name = "columns",
       .help = "the columns to read from a CSV file, counted from 1; usually all its signals",
       .type = text,
       .length = WEFT_ANY_LENGTH,
       .default_value = Value::List{}},
      {.name = "separator",
       .help = "the character between a CSV file's columns; none if it has one column",
       .type = text,
       .choices = {"comma", "semicolon", "tab", "bar", "blank", "none"}},
      {.name = "decimal",
       .help = "the decimal mark in a CSV file",
       .type = text,
       .choices = {"point", "comma"}},
      {.name = "header",
       .help = "whether a CSV file starts with its columns' names",
       .type = boolean},
      {.name = "empty-rows",
       .help = "whether the empty rows of a CSV file are missing samples, or are skipped",
       .type = text,
       .choices = {"missing", "skip"}},
      {.name = "range",
       .help = "the values that are black and white in a picture, or full scale in a sound",
       .type = real,
       .length = 2},
      {.name = "rate",
       .help = "the sample rate of a WAV output, in hertz; usually the input's",
       .type = integer,
       .minimum = 1,
       .maximum = 0x7FFFFFFF},
      {.name = "quality",
       .help = "the quality of a JPEG, WebP, HEIC, AVIF or video output; usually 95, and WebP is "
               "lossless",
       .type = integer,
       .minimum = 1,
       .maximum = 100},
      {.name = "codec",
       .help = "the codec of a video output, such as h264 or ffv1; usually the input's",
       .type = text},
      {.name = "fps",
       .help = "the frames a second of a video output; usually the input's, or else 30",
       .type = real,
       .minimum = 0.01,
       .maximum = 1000},
      {.name = "compression",
       .help = "the lossless compression of a TIFF output; usually the input's, or else none",
       .type = text,
       .choices = {"none", "deflate", "lzw", "zstd"}},
      {.name = "lossy",
       .help = "drop what a format cannot hold, such as transparency, colour or NaN",
       .type = boolean,
       .default_value = false}};
  return flags;
}

/// `value` gives the value of a flag.
formats::FileOptions file_options_with(const std::function<Value(const char*)>& value) {
  formats::FileOptions options{
      .hdu = optional_of<std::string>(value("hdu")).value_or(""),
      .page = optional_of<Index>(value("page")),
      .layer = optional_of<std::string>(value("layer")).value_or(""),
      .separator = character_named(value("separator")),
      .decimal_mark = character_named(value("decimal")),
      .has_header = optional_of<bool>(value("header")),
      .sample_rate = optional_of<Index>(value("rate")),
      .quality = optional_of<Index>(value("quality")),
      .codec = optional_of<std::string>(value("codec")).value_or(""),
      .fps = optional_of<double>(value("fps")),
      .compression = optional_of<std::string>(value("compression")).value_or(""),
      .is_lossy = optional_of<bool>(value("lossy")).value_or(false)};
  for (const Value& column : optional_of<Value::List>(value("columns")).value_or(Value::List())) {
    options.columns.push_back(column.get<std::string>());
  }
  for (const Value& label : optional_of<Value::List>(value("label")).value_or(Value::List())) {
    options.labels.push_back(label.get<Index>());
  }
  if (const auto rows = optional_of<std::string>(value("empty-rows"))) {
    options.empty_rows_are_samples = *rows == "missing";
  }
  if (const auto ends = optional_of<Value::List>(value("range"))) {
    const formats::ValueRange range{ends->at(0).get<double>(), ends->at(1).get<double>()};
    if (!std::isnormal(range.high - range.low) || range.low > range.high) {
      throw InputError("--range takes LOW,HIGH with LOW below HIGH");
    }
    options.range = range;
  }
  return options;
}

}  // namespace

const PortInfo* clip_output(const OperationInfo& operation) {
  const auto first = std::ranges::find(operation.ports, PortRole::output, &PortInfo::role);
  const auto takes_picture = [](const PortInfo& port) {
    return port.role != PortRole::output && port.kind == PortKind::image;
  };
  const bool maps_pictures = first != operation.ports.end() && first->kind == PortKind::image &&
                             !operation.bakes() &&
                             std::ranges::any_of(operation.ports, takes_picture);
  return maps_pictures ? &*first : nullptr;
}

std::vector<OptionInfo> file_flags(const OperationInfo& operation) {
  bool takes_array = false;
  bool takes_picture = false;
  bool takes_mask = false;
  bool takes_columns = false;
  bool gives_array = false;
  bool gives_picture = false;
  for (const PortInfo& port : operation.ports) {
    const bool is_output = port.role == PortRole::output;
    if (is_output && operation.bakes()) continue;  // A folder's formats are fixed.
    (is_output ? gives_array : takes_array) |= port.kind == PortKind::array;
    (is_output ? gives_picture : takes_picture) |=
        port.kind == PortKind::image || port.kind == PortKind::mask;
    takes_columns |= !is_output && port.kind == PortKind::curves;
    takes_mask |= !is_output && port.kind == PortKind::mask;
  }
  std::vector<OptionInfo> flags;
  flags.reserve(all_file_flags().size());
  std::ranges::remove_copy_if(
      all_file_flags(), std::back_inserter(flags), [&](const OptionInfo& flag) {
        if (flag.name == "rate") return !gives_array;
        if (flag.name == "codec" || flag.name == "fps") return !takes_clips(operation);
        if (flag.name == "separator" || flag.name == "decimal")
          return !takes_array && !takes_columns;
        if (flag.name == "label") return !takes_mask;
        if (flag.name == "quality" || flag.name == "compression")
          return !gives_array && !gives_picture;
        if (flag.name == "page" || flag.name == "layer") return !takes_array && !takes_picture;
        if (flag.name != "range" && flag.name != "lossy") return !takes_array;
        return !takes_array && !takes_picture && !gives_array && !gives_picture;
      });
  return renamed_for(operation, std::move(flags));
}

formats::FileOptions file_options_from(const OperationInfo& operation, const Settings& settings) {
  const std::vector<OptionInfo> flags = file_flags(operation);
  const auto value = [&](const char* flag) {
    const std::string name = host_name(operation, flag);
    return std::ranges::count(flags, name, &OptionInfo::name) > 0 ? settings.value(name) : Value();
  };
  return file_options_with(value);
}

formats::FileOptions file_options_from(const Options& options) {
  Settings settings(std::nullopt, options);
  settings.resolve(all_file_flags());
  return file_options_with([&](const char* flag) { return settings.value(flag); });
}

}  // namespace weft::io
