# TALP's stand-in.

file(GLOB formats CONFIGURE_DEPENDS ${source}/formats/talp_*.c ${PROJECT_SOURCE_DIR}/src/sources/*/records.c)
add_library(eaves-talp SHARED collectives.c external.c metrics.c monitors.c options.c output.c session.c ${formats}
    ${source}/base/clock.c ${source}/base/files.c ${source}/base/map.c ${source}/base/memory.c
    ${source}/base/output.c ${source}/base/spawn.c ${source}/base/text.c ${source}/metrics/gpus.c ${source}/metrics/pop.c ${source}/segment/live.c ${source}/segment/node.c
    ${source}/segment/reader.c ${source}/segment/reading.c ${source}/segment/record_kind.c)
# Its one symbol from the runtime is found through the fronts. As a dependency, the runtime would be
# seen by the linker of every program that uses them.
target_link_libraries(eaves-talp PRIVATE ${CMAKE_DL_LIBS})
target_link_options(eaves-talp PRIVATE LINKER:-z,now LINKER:-z,nodelete)
set_target_properties(eaves-talp PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/eaves)
install(TARGETS eaves-talp DESTINATION lib/eaves)

foreach(front dlb dlb_mpi)
    add_library(${front} SHARED front.c)
    target_link_libraries(${front} PRIVATE eaves-talp)
    target_link_options(${front} PRIVATE LINKER:--auxiliary=libeaves-runtime.so LINKER:-z,nodelete)
    set_target_properties(${front} PROPERTIES
        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${prefix}/lib
        INSTALL_RPATH "$ORIGIN/../.." BUILD_WITH_INSTALL_RPATH ON)
    install(TARGETS ${front} DESTINATION ${prefix}/lib)
endforeach()
target_compile_definitions(dlb_mpi PRIVATE WITH_MPI)

file(GLOB headers CONFIGURE_DEPENDS include/*.h fortran/*.h)
file(GLOB modules CONFIGURE_DEPENDS python/*.py)
provide_files(${prefix}/include ${headers})
provide_files(${prefix}/lib/python ${modules})
# DLB's own job scripts look for them where it installs them.
foreach(minor RANGE 9 14)
    provide_link(${prefix}/lib/python3.${minor} site-packages ../python)
endforeach()
write_basic_package_version_file(DLBConfigVersion.cmake VERSION 3.7.0 COMPATIBILITY SameMajorVersion)
provide_files(${prefix}/lib/cmake/DLB cmake/DLBConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/DLBConfigVersion.cmake)
