cmake_minimum_required(VERSION 3.22)
project(Blur LANGUAGES CXX)

find_package(Weft REQUIRED)
weft_add_operations(blur blur.cpp)
