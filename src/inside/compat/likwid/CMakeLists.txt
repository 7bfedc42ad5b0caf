# LIKWID's stand-in. Its markers are in interposed/, which is part of the runtime.
add_library(likwid SHARED affinity.c binding.c configuration.c fortran.c frequency.c gpu_topology.c groups.c
    library.c marker_results.c perf_meter.c perfmon.c privileged.c results.c tasks.c thread_meter.c timer.c topology.c
    ${source}/base/spawn.c ${source}/events/perf.c ${source}/events/plan.c ${source}/metrics/formula.c)
target_link_libraries(likwid PRIVATE m pthread ${CMAKE_DL_LIBS})
target_link_options(likwid PRIVATE LINKER:-z,nodelete LINKER:--no-undefined)
set_target_properties(likwid PROPERTIES SOVERSION 5
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${prefix}/lib)
install(TARGETS likwid DESTINATION ${prefix}/lib)

# LIKWID's own sonames have the minor version too.
foreach(minor RANGE 0 5)
    provide_link(${prefix}/lib liblikwid.so.5.${minor} liblikwid.so.5)
endforeach()
# `eaves perfctr` puts this folder on the loader's path.
foreach(name liblikwid.so liblikwid.so.5)
    provide_link(lib/eaves/likwid ${name} ../compat/lib/liblikwid.so.5)
endforeach()

provide_files(${prefix}/include include/likwid.h include/likwid-marker.h fortran/likwid.f90)
provide_fortran_module(${prefix}/include likwid fortran/likwid.f90)
provide_files(${prefix}/lib/python python/pylikwid.py)
configure_file(likwid-perfctr ${PROJECT_BINARY_DIR}/${prefix}/bin/likwid-perfctr COPYONLY)
install(PROGRAMS likwid-perfctr DESTINATION ${prefix}/bin)
