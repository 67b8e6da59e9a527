# A C program that starts MPI and uses the backend's communicator, for ../mpi.cpp to run.
find_package(MPI 3 QUIET COMPONENTS C)
if(NOT TARGET backend_mpi OR NOT MPI_C_FOUND)
  return()
endif()
add_executable(weft-mpi-host host.c audit.c)
target_link_libraries(weft-mpi-host PRIVATE Weft::abi MPI::MPI_C Threads::Threads ${CMAKE_DL_LIBS})
# Linked as C++, since a sanitized plugin needs that part of Clang's runtime in its host.
set_target_properties(weft-mpi-host PROPERTIES
  ENABLE_EXPORTS ON C_VISIBILITY_PRESET default LINKER_LANGUAGE CXX)
add_dependencies(weft_fixtures weft-mpi-host)

# One stand-in, which answers to the names of both NCCL and the CUDA driver.
if(TARGET weft_nccl_headers)
  add_library(weft_fake_nccl MODULE nccl.c)
  target_link_libraries(weft_fake_nccl PRIVATE weft_nccl_headers MPI::MPI_C)
  set_target_properties(weft_fake_nccl PROPERTIES OUTPUT_NAME nccl SUFFIX .so.2
    C_VISIBILITY_PRESET default LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests/fake_nccl)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/tests/fake_nccl)
  file(CREATE_LINK libnccl.so.2 ${PROJECT_BINARY_DIR}/tests/fake_nccl/libcuda.so.1 SYMBOLIC)
  add_dependencies(weft_fixtures weft_fake_nccl)
endif()
