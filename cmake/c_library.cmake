# The shared library and fritc, and their installation with a CMake package and a pkg-config file.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

add_library(frit_shared SHARED $<TARGET_OBJECTS:frit>)
set_target_properties(frit_shared PROPERTIES OUTPUT_NAME frit EXPORT_NAME frit
                                             VERSION ${PROJECT_VERSION} SOVERSION 0)
target_include_directories(frit_shared INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                                                 $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
target_link_libraries(frit_shared PRIVATE Threads::Threads ${CMAKE_DL_LIBS} m)
add_dependencies(frit_shared frit)

# The thread team's workers sleep inside the library, so it must outlive a dlclose.
target_link_options(frit_shared PRIVATE LINKER:-z,nodelete)

add_executable(fritc tools/fritc.c)
target_link_libraries(fritc PRIVATE frit)

# Both package files find the rest from their own place, so an installation can be moved.
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/frit)
file(RELATIVE_PATH headers_from_pkgconfig ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
     ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/frit.pc.in frit.pc @ONLY)
write_basic_package_version_file(frit-config-version.cmake COMPATIBILITY SameMajorVersion)

install(TARGETS frit_shared EXPORT frit)
install(TARGETS fritc)
install(DIRECTORY include/frit TYPE INCLUDE)
install(EXPORT frit FILE frit-config.cmake NAMESPACE frit:: DESTINATION ${package_folder})
install(FILES ${PROJECT_BINARY_DIR}/frit-config-version.cmake DESTINATION ${package_folder})
install(FILES ${PROJECT_BINARY_DIR}/frit.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
