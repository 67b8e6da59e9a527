# find_package(Weft) gives:
#   Weft::core              the library that runs operations, for a host program
#   Weft::io                files, configs, pipelines and output folders, as in the command
#   weft_add_operations()   operations that run on every backend
#   weft_add_plugin()       a backend, or operations that do their own work
#   weft_install_plugin()   for a plugin that is built without those two
#   Weft::abi               the header that a plugin in C needs
#   Weft::weft              the command, for a test that runs `weft check`
include(${CMAKE_CURRENT_LIST_DIR}/WeftTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/WeftPlugin.cmake)
