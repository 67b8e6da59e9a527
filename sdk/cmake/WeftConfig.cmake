# find_package(Weft) gives:
#   Weft::core          the library that a host program links
#   weft_add_plugin()   a plugin in C++, linked to Weft::sdk
#   Weft::abi           the header that a plugin in C needs
#   Weft::weft          the command, for a test that runs `weft check`
include(${CMAKE_CURRENT_LIST_DIR}/WeftTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/WeftPlugin.cmake)
