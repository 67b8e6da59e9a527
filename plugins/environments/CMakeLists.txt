add_subdirectory(gym)
