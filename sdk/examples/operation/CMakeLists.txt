cmake_minimum_required(VERSION 3.22)
project(Posterize LANGUAGES CXX)

find_package(Weft REQUIRED)
weft_add_plugin(posterize posterize.cpp)
