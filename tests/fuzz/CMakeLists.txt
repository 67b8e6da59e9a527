add_library(weft_parsers STATIC parsers.cpp)
target_include_directories(weft_parsers PUBLIC ..)
target_link_libraries(weft_parsers PUBLIC weft_app_support)

add_executable(weft-fuzz EXCLUDE_FROM_ALL main.cpp)
target_link_libraries(weft-fuzz PRIVATE weft_parsers -fsanitize=fuzzer)
add_dependencies(weft-fuzz backend_serial weft_codecs)
