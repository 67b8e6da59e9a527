#include "frame_files.hpp"

#include <weft/gather.hpp>

#include <iomanip>

#include "formats/npy.hpp"
#include "formats/png.hpp"

namespace weft::cli {
namespace {

/// With no triangles, it is a cloud of points.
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

}  // namespace

std::string frame_name(const PortInfo& port, Index frame) {
  const bool is_ply = port.kind == PortKind::mesh || port.kind == PortKind::particles;
  return concat(port.name, '_', std::setfill('0'), std::setw(4), frame,
                is_ply                         ? ".ply"
                : port.kind == PortKind::array ? ".npy"
                                               : ".png");
}

SharedFile frame_file(const PortInfo& port, Index frame, const Data& data, Communicator& ranks) {
  SharedFile file{frame_name(port, frame)};
  if (port.kind == PortKind::mesh) {
    add_ply(data.array("vertices"), data.array("triangles"), data.attributes, ranks, file);
  } else if (port.kind == PortKind::particles) {
    add_ply(data.tensor, {}, data.attributes, ranks, file);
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

}  // namespace weft::cli
