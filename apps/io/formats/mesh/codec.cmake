add_optional_codec(assimp assimp/Importer.hpp)
