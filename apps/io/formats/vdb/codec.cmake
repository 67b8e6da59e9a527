add_optional_codec(openvdb openvdb/openvdb.h tbb)
if(TARGET weft_openvdb)
  target_compile_options(weft_openvdb PRIVATE $<IF:$<BOOL:${WEFT_SANITIZE}>,-O0,-O1>) # Quicker to build.
  # The library shares its templates' static members with the module, and crashes if those are hidden.
  set_target_properties(weft_openvdb PROPERTIES CXX_VISIBILITY_PRESET default)
endif()
