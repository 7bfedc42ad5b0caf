# GPTL's stand-in. CESM and E3SM have a fork of GPTL, in which some functions have other arguments.
add_library(gptl_core OBJECT fortran.c memory.c output.c queries.c ranks.c timers.c ${source}/base/clock.c)
add_library(gptl SHARED upstream.c)
add_library(gptl-cime SHARED cime.c)
foreach(name gptl gptl-cime)
    target_link_libraries(${name} PRIVATE gptl_core Threads::Threads ${CMAKE_DL_LIBS})
    target_link_options(${name} PRIVATE LINKER:-z,nodelete LINKER:--no-undefined)
    set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${prefix}/lib)
    install(TARGETS ${name} DESTINATION ${prefix}/lib)
endforeach()
provide_link(${prefix}/lib libgptlf.so libgptl.so)

provide_files(${prefix}/include include/gptl.h include/gptlmpi.h fortran/gptl.inc fortran/gptl.f90)
provide_fortran_module(${prefix}/include gptl fortran/gptl.f90)
