cmake_minimum_required(VERSION 3.22)
project(Negative LANGUAGES C)

find_package(Weft REQUIRED)
add_library(backend_negative MODULE negative.c)
target_link_libraries(backend_negative PRIVATE Weft::abi)
