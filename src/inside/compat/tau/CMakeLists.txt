# TAU's stand-in. Like TALP's fronts it is an ELF filter on the runtime, which so comes before MPI.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(TAU SHARED ${sources} ${source}/base/clock.c)
target_link_libraries(TAU PRIVATE m ${CMAKE_DL_LIBS})
target_link_options(TAU PRIVATE LINKER:--auxiliary=libeaves-runtime.so LINKER:-z,now LINKER:-z,nodelete)

# Fortran has no macros that could be empty, so a build without TAU links these subroutines.
add_library(TauDisable SHARED fortran.c)
target_compile_definitions(TauDisable PRIVATE DOES_NOTHING)

set_target_properties(TAU TauDisable PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${prefix}/lib
    INSTALL_RPATH "$ORIGIN/../.." BUILD_WITH_INSTALL_RPATH ON)
install(TARGETS TAU TauDisable DESTINATION ${prefix}/lib)
provide_files(${prefix}/include include/TAU.h)
provide_files(${prefix}/include/Profile include/Profile/Profiler.h include/Profile/TauAPI.h
    include/Profile/TauPluginTypes.h)
