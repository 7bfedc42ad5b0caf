# find_package(DLB), served by eaves's stand-in for TALP.
get_filename_component(DLB_PREFIX "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
if(NOT TARGET DLB::DLB)
    add_library(DLB::DLB SHARED IMPORTED)
    set_target_properties(DLB::DLB PROPERTIES
        IMPORTED_LOCATION "${DLB_PREFIX}/lib/libdlb.so"
        IMPORTED_SONAME libdlb.so
        INTERFACE_INCLUDE_DIRECTORIES "${DLB_PREFIX}/include")
endif()
