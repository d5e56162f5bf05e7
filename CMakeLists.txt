cmake_minimum_required(VERSION 3.20)
project(frit VERSION 0.1.0 LANGUAGES C)

string(COMPARE NOTEQUAL "${SKBUILD}" "" from_pip)
option(FRIT_PYTHON "Build the CPython extension rather than the C library" ${from_pip})
option(FRIT_IN_PLACE "Put the extension into python/frit of the source tree" OFF)
option(FRIT_TESTS "Build the C tests" OFF)
option(FRIT_FUZZERS "Build the libFuzzer targets, with clang" OFF)
option(FRIT_WERROR "Treat warnings as errors" OFF)
set(FRIT_SANITIZE "" CACHE STRING "Sanitizers, such as address,undefined or thread")

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# The folder must round as kernels do, so nothing here may contract a*b + c either.
add_compile_options(-ffp-contract=off -ffunction-sections -fdata-sections)
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers)
add_compile_definitions(_GNU_SOURCE FRIT_VERSION="${PROJECT_VERSION}")
add_link_options(LINKER:--gc-sections)
if(FRIT_WERROR)
  add_compile_options(-Werror)
endif()
if(FRIT_SANITIZE)
  add_compile_options(-fsanitize=${FRIT_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${FRIT_SANITIZE})
endif()
if(FRIT_SANITIZE MATCHES address)
  set_property(SOURCE src/base/context.c PROPERTY COMPILE_DEFINITIONS FRIT_ADDRESS_SANITIZER)
endif()

# libfrit

file(GLOB_RECURSE runtime_files CONFIGURE_DEPENDS src/runtime/*.h src/runtime/*.c)
add_custom_command(
  OUTPUT runtime_files.c
  COMMAND ${CMAKE_COMMAND} -DFOLDER=${PROJECT_SOURCE_DIR}/src/runtime -DOUTPUT=runtime_files.c
          -P ${PROJECT_SOURCE_DIR}/cmake/embed.cmake
  DEPENDS ${runtime_files} cmake/embed.cmake
  VERBATIM)

find_package(Threads REQUIRED)
file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.c)
add_library(frit STATIC ${library_sources} runtime_files.c)
target_include_directories(frit PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/src>
                                       $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_libraries(frit PUBLIC Threads::Threads ${CMAKE_DL_LIBS} m)

# For C programs: the shared library, which exports only what frit/frit.h declares, and fritc.

if(NOT FRIT_PYTHON)
  include(cmake/c_library.cmake)
endif()

# frit._core

if(FRIT_PYTHON)
  find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module NumPy)
  file(GLOB_RECURSE extension_sources CONFIGURE_DEPENDS ext/*.c)
  Python_add_library(_core MODULE WITH_SOABI ${extension_sources})
  target_include_directories(_core PRIVATE ext)
  target_link_libraries(_core PRIVATE frit Python::NumPy)
  if(FRIT_IN_PLACE)
    set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY
                                           ${PROJECT_SOURCE_DIR}/python/frit)
  endif()
  install(TARGETS _core DESTINATION frit COMPONENT python EXCLUDE_FROM_ALL)
endif()

# C tests: each file is a program, run in its own source folder.

if(FRIT_TESTS)
  enable_testing()
  add_custom_target(c_tests)
  file(GLOB test_sources CONFIGURE_DEPENDS tests/c/*.c)
  foreach(source ${test_sources})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} EXCLUDE_FROM_ALL ${source})
    target_link_libraries(${name} PRIVATE frit)
    add_dependencies(c_tests ${name})
    add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/tests/c)
  endforeach()

  target_link_options(test_out_of_memory PRIVATE -rdynamic
    LINKER:--wrap=malloc,--wrap=calloc,--wrap=realloc,--wrap=free,--wrap=pthread_create)

  # The vector forms of the scalar ops exist only under a kernel's flags.
  foreach(name test_math test_scalar)
    target_compile_options(${name} PRIVATE -O2 -march=native -fopenmp-simd -fno-math-errno
                                           -fno-trapping-math)
  endforeach()
endif()

if(FRIT_FUZZERS)
  file(GLOB fuzzer_sources CONFIGURE_DEPENDS tests/fuzz/*.c)
  foreach(source ${fuzzer_sources})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE frit)
    target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  endforeach()
endif()
