# TAU's stand-in. Like TALP's fronts it is an ELF filter on the runtime, which so comes before MPI.
add_library(TAU SHARED fortran.c session.c timers.c)
target_link_options(TAU PRIVATE LINKER:--auxiliary=libeaves-runtime.so LINKER:-z,now LINKER:-z,nodelete)
set_target_properties(TAU PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${prefix}/lib
    INSTALL_RPATH "$ORIGIN/../.." BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS TAU DESTINATION ${prefix}/lib)
provide_files(${prefix}/include include/TAU.h)
provide_files(${prefix}/include/Profile include/Profile/Profiler.h)
