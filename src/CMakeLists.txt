add_compile_options("$<$<COMPILE_LANGUAGE:C>:-Wall;-Wextra>" $<$<BOOL:${EAVES_WERROR}>:-Werror>)

# Inside the profiled program

set(generated ${PROJECT_BINARY_DIR}/generated)
add_custom_command(
    OUTPUT ${generated}/mpi_calls.inc ${generated}/mpi_hot_calls.inc ${generated}/mpi_entries.inc
    COMMAND ${CMAKE_COMMAND} -D LIST=${PROJECT_SOURCE_DIR}/data/mpi_calls.txt -D OUTPUT=${generated}
            -P ${PROJECT_SOURCE_DIR}/cmake/generate_mpi.cmake
    DEPENDS ${PROJECT_SOURCE_DIR}/data/mpi_calls.txt ${PROJECT_SOURCE_DIR}/cmake/generate_mpi.cmake
    VERBATIM)

add_library(shared_with_runtime OBJECT common/base/clock.c common/base/pages.c common/base/spawn.c common/cuda/configuration.c common/cuda/cupti.c common/metrics/coverage.c common/metrics/pop.c common/segment/node.c common/segment/writer.c)

file(GLOB runtime_sources CONFIGURE_DEPENDS inside/runtime/*.c inside/runtime/regions/*.c sources/*/probe/*.[cS]
    common/events/plan.c common/events/perf.c inside/compat/services.c inside/compat/likwid/interposed/*.c)
file(GLOB mpi_sources CONFIGURE_DEPENDS sources/mpi/probe/*.[cS])
list(FILTER mpi_sources EXCLUDE REGEX "/probe\\.c$")
list(REMOVE_ITEM runtime_sources ${mpi_sources})
add_library(runtime_core OBJECT ${runtime_sources})
target_include_directories(runtime_core SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/third_party)
include(${PROJECT_SOURCE_DIR}/cmake/gpus.cmake)

add_library(runtime_mpi OBJECT ${mpi_sources} ${generated}/mpi_calls.inc ${generated}/mpi_entries.inc)
target_include_directories(runtime_mpi PRIVATE ${generated})
set_source_files_properties(sources/mpi/probe/entries.S PROPERTIES
    OBJECT_DEPENDS ${generated}/mpi_entries.inc)

include(${PROJECT_SOURCE_DIR}/cmake/any_libc.cmake)
function(add_runtime name)
    add_library(${name} MODULE)
    target_link_libraries(${name} PRIVATE shared_with_runtime ${ARGN})
    link_for_any_libc(${name})
    # Lazy binding would enter the loader from the signal handler.
    target_link_options(${name} PRIVATE LINKER:-z,now LINKER:-z,nodelete)
    # Both forms have one name, so that the loader never takes the second into a process.
    target_link_options(${name} PRIVATE LINKER:-soname,libeaves-runtime.so)
    # See inside/runtime/bindings.c.
    target_link_options(${name} PRIVATE LINKER:--hash-style=gnu)
    if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
        target_link_options(${name} PRIVATE
            LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/sources/blocking/probe/versions.map)
    endif()
    set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/eaves)
    install(TARGETS ${name} DESTINATION lib/eaves)
endfunction()
add_runtime(eaves-runtime runtime_core runtime_mpi)
add_runtime(eaves-runtime-nompi runtime_core)

# A wrapper's path crosses several files, and each call on it shows in the benchmarks.
include(CheckIPOSupported)
check_ipo_supported(RESULT can_inline_across_files LANGUAGES C)
set_target_properties(runtime_core runtime_mpi eaves-runtime eaves-runtime-nompi PROPERTIES
    INTERPROCEDURAL_OPTIMIZATION ${can_inline_across_files})

if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
    file(GLOB_RECURSE count_sources CONFIGURE_DEPENDS inside/count/*.[cS] common/isa/*.c)
    list(FILTER count_sources EXCLUDE REGEX "/isa/(flow_graph|nesting)")
    # See inside/count/trace/scratch.h.
    add_library(count_loops OBJECT common/base/memory.c common/isa/flow_graph.c common/isa/nesting.c)
    target_compile_definitions(count_loops PRIVATE calloc=scratch_calloc
        reallocarray=scratch_reallocarray free=scratch_free)
    target_compile_options(count_loops PRIVATE -fno-sanitize=all)
    add_library(eaves-count MODULE ${count_sources} common/metrics/cache_shapes.c $<TARGET_OBJECTS:count_loops>)
    # The dispatcher saves the program's vector registers only before it calls other code. It also
    # runs before a new thread has storage, and on stacks that no sanitizer knows.
    target_compile_options(eaves-count PRIVATE -mgeneral-regs-only -fno-sanitize=all)
    target_link_libraries(eaves-count PRIVATE ${ZYDIS_LIBRARY})
    target_link_options(eaves-count PRIVATE LINKER:-z,now LINKER:-z,nodelete LINKER:--no-undefined)
    set_target_properties(eaves-count PROPERTIES INTERPROCEDURAL_OPTIMIZATION ${can_inline_across_files} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/eaves)
    # In a container, Zydis lies beside it: see outside/node/containers.h.
    set_property(TARGET eaves-count APPEND PROPERTY INSTALL_RPATH $ORIGIN)
    install(TARGETS eaves-count DESTINATION lib/eaves)
endif()

add_library(eaves_api SHARED inside/api/libeaves.c inside/api/fortran.c)
target_link_libraries(eaves_api PRIVATE ${CMAKE_DL_LIBS})
set_target_properties(eaves_api PROPERTIES OUTPUT_NAME eaves SOVERSION 1 C_VISIBILITY_PRESET default)
install(TARGETS eaves_api DESTINATION lib)

add_subdirectory(inside/compat)

# Outside it

file(GLOB_RECURSE tool_sources CONFIGURE_DEPENDS common/*.c model/*.c outside/*.c sources/*.c passes/*.c)
list(FILTER tool_sources EXCLUDE REGEX "/(sources/[^/]+/probe|outside/cli|outside/agent)/")
file(GLOB_RECURSE viewer_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/viewer/*)
add_custom_command(
    OUTPUT ${generated}/viewer.html
    COMMAND ${CMAKE_COMMAND} -D VIEWER=${PROJECT_SOURCE_DIR}/viewer -D OUTPUT=${generated}/viewer.html
            -P ${PROJECT_SOURCE_DIR}/cmake/join_viewer.cmake
    DEPENDS ${viewer_sources} ${PROJECT_SOURCE_DIR}/cmake/join_viewer.cmake
    VERBATIM)
set_source_files_properties(outside/report/html/document.c PROPERTIES OBJECT_DEPENDS ${generated}/viewer.html
    COMPILE_DEFINITIONS VIEWER_FILE="${generated}/viewer.html")
add_library(tool STATIC ${tool_sources} ${generated}/viewer.html)
# A roof must not depend on the type of the build.
set_source_files_properties(outside/machine/kernels.c PROPERTIES
    COMPILE_OPTIONS "-O2;-ffp-contract=fast;-fno-sanitize=all;-falign-loops=64")
target_link_libraries(tool PUBLIC Threads::Threads PkgConfig::libdw PkgConfig::libelf PkgConfig::sqlite
                      PkgConfig::jansson PkgConfig::zlib PkgConfig::yaml PkgConfig::hwloc ${ZYDIS_LIBRARY} ${PFM_LIBRARY} ${demangler} ${CMAKE_DL_LIBS} m)

file(GLOB cli_sources CONFIGURE_DEPENDS outside/cli/*.c)
add_executable(eaves ${cli_sources})
target_link_libraries(eaves PRIVATE tool ${CMAKE_DL_LIBS})
install(TARGETS eaves DESTINATION bin)

add_executable(eaves-agent outside/agent/main.c outside/launch/environment.c common/base/error.c common/base/installation.c common/base/memory.c common/base/processes.c common/base/text.c common/base/files.c)
set_target_properties(eaves-agent PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
install(TARGETS eaves-agent DESTINATION lib)

if(NOT CMAKE_CROSSCOMPILING OR CMAKE_CROSSCOMPILING_EMULATOR)
    set(written ${PROJECT_BINARY_DIR}/share/man/man1 ${PROJECT_BINARY_DIR}/share/bash-completion/completions)
    file(MAKE_DIRECTORY ${written})
    add_custom_command(TARGET eaves POST_BUILD COMMAND eaves _manual ${written} VERBATIM)
    install(DIRECTORY ${PROJECT_BINARY_DIR}/share/man ${PROJECT_BINARY_DIR}/share/bash-completion DESTINATION share)
endif()
