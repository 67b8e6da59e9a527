#include "fuzz/parsers.hpp"

#include <weft/options.hpp>
#include <weft/registry.hpp>

#include "files/text.hpp"
#include "formats/csv/csv.hpp"
#include "formats/format.hpp"
#include "formats/image/netpbm/netpbm.hpp"
#include "formats/image/opencv/header.hpp"
#include "formats/image/png/png.hpp"
#include "formats/json/json.hpp"
#include "formats/mesh/mesh_file.hpp"
#include "formats/mesh/point_cloud.hpp"
#include "formats/numpy/npy.hpp"
#include "formats/safetensors/safetensors.hpp"
#include "image/metadata.hpp"
#include "runs/options/config.hpp"

namespace weft::test {
namespace {

const Registry& fuzzed_backends() {
  static const Registry registry;
  return registry;
}

void discard(std::string_view /*piece*/) {}

/// One step is enough to use all that was read.
void feed(const char* name, const Options& options, const char* port, const Data& data) {
  const auto operation = fuzzed_backends().create(
      name, options, {.backend = "serial", .log = [](LogLevel, const std::string&) {}});
  operation->data(port) = data;
  operation->start();
  operation->step();
}

/// Resumes from a checkpoint without verifying its checksum, which would stop nearly every input.
/// The scenes are those of tests/data.
void resume_from(std::string_view content) {
  formats::OwnedData state = formats::decode_safetensors(content);
  const auto* attributes = find_item<std::string>(state.attributes, "attributes");
  state.attributes = formats::parse_attributes(attributes != nullptr ? *attributes : "");
  if (state.array("x")) {
    const Options box{{"box", Options{{"min", "0,0.3,0"}, {"max", "0.4,0.6,1"}}}};
    feed("flip", {{"resolution", "5,6,4"}, {"liquid", box}}, "resume-from", state);
  } else {
    feed(
        "ppo",
        {{"environment", "cartpole"}, {"hidden", "8,8"}, {"environments", 2}, {"rollout-steps", 2}},
        "resume-from", state);
  }
}

/// Parses the content as a config, and as the value of each of flip's options.
void read_options(std::string_view content) {
  for (const OptionInfo& option : fuzzed_backends().describe("flip").options) {
    try {
      resolve({option}, {{option.name, io::parse_setting(std::string(content))}});
    } catch (const InputError&) {  // NOLINT(bugprone-empty-catch): the next may take it.
    }
  }
  Options values = io::Config("fuzz.toml", content).values();
  const auto* name = find_item<std::string>(values, "operation");
  const std::vector<OptionInfo>& declared =
      fuzzed_backends().describe(name != nullptr ? *name : "flip").options;
  std::erase_if(values, [&](const auto& item) {
    return std::ranges::count(declared, item.first, &OptionInfo::name) == 0;
  });
  to_string(resolve(declared, values));
}

/// Covers the parts of image files that no library parses.
void read_picture(std::string_view content) {
  using formats::Purpose;
  if (formats::is_netpbm(content)) {
    formats::stream_elements(formats::decode_netpbm(content, Purpose::array, {.page = 2}).tensor,
                             discard);
  } else if (content.starts_with("\x89PNG")) {
    formats::png_codec().encode(formats::png_codec().decode(content, Purpose::picture, {}), ".png",
                                {});
  } else if (content.starts_with("Exif")) {
    formats::metadata_for(Tensor(nullptr, dtype_of<std::uint8_t>(), {2, 2, 3}),
                          {{"exif", formats::to_hex(content.substr(4))}});
  } else if (content.starts_with("II") || content.starts_with("MM")) {
    formats::format_with_extension(".tif")->loss_in_place(content, ".tif");
  } else {
    formats::read_image_header(content);
  }
}

/// Reads a sound, and writes it as WAV, as FLAC, and over itself.
void copy_sound(std::string_view content) {
  const formats::FileOptions options;
  for (const formats::Format* format : formats::all_formats()) {
    if ((format->name != "WAV" && format->name != "FLAC") ||
        format->recognise(content, "") == formats::Match::none)
      continue;
    const formats::OwnedData sound = format->read(content, PortKind::array, options).data;
    const formats::WriteRequest request{"", PortKind::array, sound, options};
    for (const char* extension : {".wav", ".flac"})
      formats::format_with_extension(extension)->write(request)(discard);
    format->rewrite(request, content, options)(discard);
  }
}

void read_mesh(std::string_view content) {
  try {
    formats::stream_elements(formats::view_point_cloud(content).tensor, discard);
  } catch (const Error&) {  // NOLINT(bugprone-empty-catch): most meshes are no point clouds.
  }
  formats::decode_mesh(content);
}

}  // namespace

std::string try_parser(std::string_view parser, std::string_view content) try {
  if (parser == "npy") {
    formats::encode_npy(formats::decode_npy(content).tensor, discard);
  } else if (parser == "npz") {
    feed("idwt", {}, "input", formats::decode_npz(content));
  } else if (parser == "csv") {
    const formats::OwnedData table = formats::decode_csv(content);
    formats::encode_csv(table, false)(discard);
    formats::rewrite_csv(content, {}, table.tensor);
  } else if (parser == "safetensors") {
    feed("play", {{"environment", "cartpole"}, {"episodes", 1}}, "policy",
         formats::decode_safetensors(content));
  } else if (parser == "onnx") {
    const formats::OwnedData policy = formats::decode_safetensors(content);
    formats::format_with_extension(".onnx")->write({".onnx", PortKind::weights, policy, {}});
  } else if (parser == "checkpoint") {
    resume_from(content);
  } else if (parser == "options") {
    read_options(content);
  } else if (parser == "image") {
    read_picture(content);
  } else if (parser == "sound") {
    copy_sound(content);
  } else if (parser == "mesh") {
    read_mesh(content);
  } else {
    throw std::invalid_argument("there is no such parser");
  }
  return "";
} catch (const Error& failure) {
  return failure.what();
}

}  // namespace weft::test
