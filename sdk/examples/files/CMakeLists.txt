cmake_minimum_required(VERSION 3.22)
project(Files LANGUAGES CXX)

find_package(Weft REQUIRED)
add_executable(blend blend.cpp)
target_link_libraries(blend PRIVATE Weft::io)
