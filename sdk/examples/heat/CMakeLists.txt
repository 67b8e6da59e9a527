cmake_minimum_required(VERSION 3.22)
project(Heat LANGUAGES CXX)

find_package(Weft REQUIRED)
weft_add_operations(heat heat.cpp)
