add_optional_codec(tinygltf tiny_gltf.h)
