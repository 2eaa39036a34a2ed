# A project of its own, for an installed Pleat: cmake -S examples/query -B query -DCMAKE_PREFIX_PATH=PREFIX
cmake_minimum_required(VERSION 3.25)
project(Query LANGUAGES CXX)

if(NOT TARGET Pleat::pleat)
  find_package(Pleat 0.1 REQUIRED)
endif()
add_executable(query query.cpp)
target_link_libraries(query PRIVATE Pleat::pleat)
