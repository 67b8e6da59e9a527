cmake_minimum_required(VERSION 3.22)
project(Docking LANGUAGES CXX)

find_package(Weft REQUIRED)
weft_add_plugin(docking docking.cpp)
