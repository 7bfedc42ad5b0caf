# A container hands LD_PRELOAD to a libc that may be older than the one here, or not glibc at all.
# Its loader ends the program over anything that it cannot resolve. So:
#
# - What is preloaded is an empty gate, which names the runtime as an auxiliary filter. glibc then
#   loads the runtime in the gate's place, and musl does not.
# - The runtime is linked against an empty libc, so it asks for no version of any symbol. It calls
#   only what glibc 2.17 has; tests/test_containers.py checks that.
# - Before glibc 2.34, some of that was in libdl and libpthread, which a new image may lack. One
#   more empty library names them as filters, which makes them optional.

include(CheckLinkerFlag)
check_linker_flag(C -Wl,--fatal-warnings,-z,nopack-relative-relocs can_unpack_relocations)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/empty.c CONTENT "typedef int nothing;\n")

# The linker's options go in a file, where no shell can expand $ORIGIN.
function(add_empty_library name folder options)
    file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/${name}.options CONTENT "-z noseparate-code ${options}\n" @ONLY)
    add_library(${name} MODULE ${PROJECT_BINARY_DIR}/generated/empty.c)
    target_compile_options(${name} PRIVATE -fno-sanitize=all)
    target_link_options(${name} PRIVATE -nostdlib LINKER:@${PROJECT_BINARY_DIR}/generated/${name}.options)
    set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${folder})
endfunction()

add_empty_library(empty-libc ${PROJECT_BINARY_DIR}/generated "-soname libc.so.6")
add_empty_library(eaves-old-libc ${PROJECT_BINARY_DIR}/lib/eaves
    "-soname $ORIGIN/libeaves-old-libc.so --auxiliary=libdl.so.2 --auxiliary=libpthread.so.0")
install(TARGETS eaves-old-libc DESTINATION lib/eaves)

function(link_for_any_libc name)
    add_empty_library(${name}-gate ${PROJECT_BINARY_DIR}/lib/eaves "--auxiliary=$ORIGIN/lib${name}.so")
    install(TARGETS ${name}-gate DESTINATION lib/eaves)
    if(CMAKE_C_FLAGS MATCHES "-fsanitize")
        target_link_libraries(${name} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
        return()
    endif()
    add_dependencies(${name} empty-libc eaves-old-libc)
    target_link_options(${name} PRIVATE -nodefaultlibs $<$<BOOL:${can_unpack_relocations}>:LINKER:-z,nopack-relative-relocs>)
    target_link_libraries(${name} PRIVATE -Wl,--no-as-needed $<TARGET_FILE:empty-libc> $<TARGET_FILE:eaves-old-libc>
        -l:libc_nonshared.a gcc)
endfunction()
