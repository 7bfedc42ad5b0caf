# find_package(eaves) gives the target eaves::eaves, for C, C++ and Fortran.
get_filename_component(eaves_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
if(NOT TARGET eaves::eaves)
    add_library(eaves::eaves SHARED IMPORTED)
    set_target_properties(eaves::eaves PROPERTIES
        IMPORTED_LOCATION "${eaves_PREFIX}/lib/libeaves.so.1"
        IMPORTED_SONAME libeaves.so.1
        INTERFACE_INCLUDE_DIRECTORIES "${eaves_PREFIX}/include")
endif()
