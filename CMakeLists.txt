cmake_minimum_required(VERSION 3.18)
project(eaves VERSION 0.2.0 LANGUAGES C ASM)

option(EAVES_WERROR "Treat compiler warnings as errors" OFF)
option(EAVES_UNIT_TESTS "Build the unit tests, which need cmocka" OFF)
option(EAVES_FUZZ "Build the fuzzer, as scripts/fuzz does" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE RelWithDebInfo CACHE STRING "Build type" FORCE)
endif()

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE EAVES_VERSION="${PROJECT_VERSION}")
# A header is named without its group: "base/text.h" is src/common/base/text.h.
set(header_roots src src/common src/inside src/outside include)
list(TRANSFORM header_roots PREPEND ${PROJECT_SOURCE_DIR}/)
include_directories(${header_roots})

# The programs find each other by relative paths, so the build tree is laid out like an installed
# one, and both can be moved.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# Puts files in that folder of both trees.
function(provide_files folder)
    foreach(file IN LISTS ARGN)
        get_filename_component(name ${file} NAME)
        configure_file(${file} ${PROJECT_BINARY_DIR}/${folder}/${name} COPYONLY)
    endforeach()
    install(FILES ${ARGN} DESTINATION ${folder})
endfunction()

# A module has no object code, so Fortran need not be one of the project's languages.
find_program(GFORTRAN gfortran)
function(provide_fortran_module folder name source)
    if(GFORTRAN)
        set(module ${PROJECT_BINARY_DIR}/${folder}/${name}.mod)
        add_custom_command(OUTPUT ${module}
            COMMAND ${GFORTRAN} -fsyntax-only -J ${PROJECT_BINARY_DIR}/${folder} ${CMAKE_CURRENT_SOURCE_DIR}/${source}
            COMMAND ${CMAKE_COMMAND} -E touch ${module}
            DEPENDS ${source} VERBATIM)
        add_custom_target(${name}_module ALL DEPENDS ${module})
        install(FILES ${module} DESTINATION ${folder})
    endif()
endfunction()

include(CMakePackageConfigHelpers)
include(cmake/dependencies.cmake)
add_subdirectory(src)
add_subdirectory(bindings)
add_subdirectory(data)
if(EAVES_FUZZ)
    add_subdirectory(tests/fuzz)
endif()
if(EAVES_SANITIZER_LOG)
    add_subdirectory(tests/sanitizers)
endif()
if(EAVES_UNIT_TESTS)
    add_subdirectory(tests/unit)
endif()
add_executable(enlarge EXCLUDE_FROM_ALL bench/enlarge.c)
target_link_libraries(enlarge PRIVATE tool)

install(FILES LICENSE README.md CHANGELOG.md DESTINATION share/doc/eaves)
install(DIRECTORY docs examples DESTINATION share/doc/eaves)
install(PROGRAMS packaging/eaves-slurm DESTINATION share/eaves)
configure_file(packaging/modulefile.in modulefile @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/modulefile DESTINATION share/modulefiles/eaves RENAME ${PROJECT_VERSION})
