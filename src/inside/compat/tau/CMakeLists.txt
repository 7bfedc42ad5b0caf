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
provide_files(${prefix}/include include/TAU.h include/Makefile)
provide_files(${prefix}/include/Profile include/Profile/Profiler.h include/Profile/TauAPI.h
    include/Profile/TauPluginTypes.h)

foreach(script tau_exec tau_compiler.sh)
    configure_file(bin/${script} ${PROJECT_BINARY_DIR}/${prefix}/bin/${script} COPYONLY)
    install(PROGRAMS bin/${script} DESTINATION ${prefix}/bin)
endforeach()
foreach(name tau_cc.sh tau_cxx.sh tau_f90.sh tau_f77.sh taucc taucxx tauf90 tauf77)
    provide_link(${prefix}/bin ${name} tau_compiler.sh)
endforeach()

# TAU names a stub after its configuration, and ours reads that name.
foreach(papi "" -papi)
    foreach(mpi "" -mpi)
        foreach(rest "" -pdt -pthread -pthread-pdt -openmp -pdt-openmp)
            provide_link(${prefix}/lib Makefile.tau${papi}${mpi}${rest} ../include/Makefile)
        endforeach()
    endforeach()
endforeach()
