cmake_minimum_required(VERSION 3.20)
project(row_norms LANGUAGES C)

find_package(frit REQUIRED)
add_executable(row_norms row_norms.c)
target_link_libraries(row_norms PRIVATE frit::frit)
