cmake_minimum_required(VERSION 3.22)
project(Threads LANGUAGES CXX)

find_package(Weft REQUIRED)
find_package(Threads REQUIRED)
weft_add_plugin(threads threads.cpp)
target_link_libraries(backend_threads PRIVATE Threads::Threads)
