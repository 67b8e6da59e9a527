#include "runs/folders/frame_files.hpp"

#include <weft/gather.hpp>

#include <charconv>
#include <iomanip>

#include "formats/image/png/png.hpp"
#include "formats/numpy/npy.hpp"
#include "formats/safetensors/safetensors.hpp"
#include "formats/svg/chart.hpp"
#include "formats/vdb/vdb.hpp"

namespace weft::io {
namespace {

/// Without triangles, the file is a point cloud.
void add_ply(const Tensor& vertices, const Tensor& triangles, const Options& attributes,
             Communicator& ranks, SharedFile& file) {
  const auto* columns = find_item<Value::List>(attributes, "columns");
  if (columns == nullptr || !vertices.holds<float>() || vertices.shape(1) != std::ssize(*columns) ||
      (triangles && (!triangles.holds<std::uint32_t>() || triangles.shape(1) != 3))) {
    throw Error(concat("the operation gave no proper content for ", file.name));
  }
  std::string header = concat("ply\nformat binary_little_endian 1.0\nelement vertex ",
                              vertices.raw().global_shape[0], '\n');
  for (const Value& column : *columns)
    header += concat("property float ", column.get<std::string>(), '\n');
  if (triangles)
    header += concat("element face ", triangles.raw().global_shape[0],
                     "\nproperty list uchar uint vertex_indices\n");
  file.append(ranks, header + "end_header\n");
  file.append(vertices);
  if (triangles) file.append(triangles, "\3");
}

void add_png(const Tensor& part, Communicator& ranks, SharedFile& file) {
  if (!part.holds<std::uint8_t>())
    throw Error(concat("the operation gave no image of 8 bits for ", file.name));
  std::vector<std::byte> storage;
  const Tensor whole = gather(ranks, part, storage);
  if (ranks.rank() > 0) return;
  std::vector<std::byte> pixels(whole.size());
  pack(whole, pixels.data());
  file.encode = [pixels = std::move(pixels), shape = whole.shape()] {
    return formats::encode_png({pixels.data(), dtype_of<std::uint8_t>(), shape});
  };
}

void add_vdb(const Data& parts, Communicator& ranks, SharedFile& file) {
  formats::OwnedData grids;
  grids.attributes = parts.attributes;
  for (const auto& [name, part] : parts.arrays) {
    if (!part.holds<float>() || part.ndim() < 3 || part.ndim() > 4 ||
        (part.ndim() == 4 && part.shape(3) != 3))
      throw Error(concat("the operation gave no proper content for ", file.name));
    std::vector<std::byte> storage;
    const Tensor whole = gather(ranks, part, storage);
    if (ranks.rank() > 0) continue;
    pack(whole, grids.arrays.emplace_back(name, grids.allocate(whole.dtype(), whole.shape()))
                    .second.bytes());
  }
  if (ranks.rank() == 0) file.encode = [grids] { return formats::vdb_codec().encode(grids); };
}

/// Weights are not split among the ranks.
void add_weights(const Data& weights, Communicator& ranks, SharedFile& file) {
  std::string content;
  if (ranks.rank() == 0)
    formats::encode_safetensors(weights, [&](std::string_view piece) { content += piece; });
  file.append(ranks, std::move(content));
}

void add_svg(const PortInfo& port, const Data& curves, Communicator& ranks, SharedFile& file) {
  formats::Chart chart{.title = port.help, .x_label = {}, .series = {}};
  std::vector<double> xs;
  for (const auto& [name, array] : curves.arrays) {
    if (array.ndim() != 1 || array.size() != curves.arrays[0].second.size())
      throw Error(concat("the operation gave no proper content for ", file.name));
    std::vector<double> values;
    formats::stream_values(array, [&](std::span<const double> some) {
      values.insert(values.end(), some.begin(), some.end());
    });
    if (chart.x_label.empty()) {
      chart.x_label = name;
      xs = values;
    } else {
      chart.series.push_back({name, xs, values});
    }
  }
  file.append(ranks, chart.svg());
}

const char* extension_of(PortKind kind) {
  if (kind == PortKind::mesh || kind == PortKind::particles) return ".ply";
  if (kind == PortKind::weights) return ".safetensors";
  if (kind == PortKind::curves) return ".svg";
  if (kind == PortKind::grids) return ".vdb";
  return kind == PortKind::array ? ".npy" : ".png";
}

}  // namespace

std::string frame_name(const PortInfo& port, Index frame) {
  if (port.series == Series::latest) return port.name + extension_of(port.kind);
  return concat(port.name, '_', std::setfill('0'), std::setw(4), frame, extension_of(port.kind));
}

std::optional<Index> frame_in(const PortInfo& port, const std::string& name) {
  const bool has_frames = port.series == Series::usual || port.series == Series::on_request;
  if (!has_frames || !name.starts_with(port.name + '_')) return std::nullopt;
  Index frame = -1;
  std::from_chars(name.data() + port.name.size() + 1, name.data() + name.size(), frame);
  return frame >= 0 && name == frame_name(port, frame) ? std::optional(frame) : std::nullopt;
}

std::string animation_name(const PortInfo& port) {
  return port.kind == PortKind::image ? port.name + ".apng" : "";
}

Index frames_in_animation(const std::filesystem::path& file) {
  constexpr std::size_t second_chunk =
      37;  // The offset of its type, which the frame count follows.
  const std::string start = formats::read_start(file, second_chunk + 8);
  if (start.find("acTL") != second_chunk) return 0;
  Index count = 0;
  for (const char byte : start.substr(second_chunk + 4))
    count = count * 256 + static_cast<unsigned char>(byte);
  return count;
}

SharedFile animation_file(const PortInfo& port, std::vector<std::filesystem::path> pictures,
                          const Data& data, const Communicator& ranks) {
  SharedFile file{animation_name(port)};
  if (ranks.rank() > 0) return file;
  std::ranges::sort(pictures, {}, [&](const std::filesystem::path& picture) {
    return frame_in(port, picture.filename());
  });
  const auto* given_fps = find_item<double>(data.attributes, "fps");
  file.encode = [name = file.name, paths = std::move(pictures),
                 fps = given_fps != nullptr ? *given_fps : 30] {
    std::vector<std::string> frames;
    frames.reserve(paths.size());
    for (const std::filesystem::path& path : paths) frames.push_back(formats::read_file(path));
    std::string content;
    prefixing_errors("cannot write " + name + ": ", [&] {
      formats::png_codec().animate(frames, fps, [&](std::string_view piece) { content += piece; });
    });
    return content;
  };
  return file;
}

void require_encoder(const PortInfo& port) {
  try {
    if (port.kind == PortKind::grids) formats::vdb_codec();
    if (port.kind == PortKind::image) formats::png_codec();
  } catch (const Error& failure) {
    throw InputError(concat("cannot write ", port.name, ": ", failure.what()));
  }
}

SharedFile frame_file(const PortInfo& port, Index frame, const Data& data, Communicator& ranks) {
  SharedFile file{frame_name(port, frame)};
  if (port.kind == PortKind::mesh) {
    add_ply(data.array("vertices"), data.array("triangles"), data.attributes, ranks, file);
  } else if (port.kind == PortKind::particles) {
    add_ply(data.tensor, {}, data.attributes, ranks, file);
  } else if (port.kind == PortKind::weights) {
    add_weights(data, ranks, file);
  } else if (port.kind == PortKind::grids) {
    add_vdb(data, ranks, file);
  } else if (port.kind == PortKind::curves) {
    add_svg(port, data, ranks, file);
  } else if (port.kind == PortKind::array) {
    const Index* whole = data.tensor.raw().global_shape;
    file.append(ranks,
                formats::npy_header(data.tensor.dtype(), {whole, whole + data.tensor.ndim()}));
    file.append(data.tensor);
  } else {
    add_png(data.tensor, ranks, file);
  }
  return file;
}

}  // namespace weft::io
