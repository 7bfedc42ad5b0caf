# ASan cannot be preloaded into a program that lacks it. So what runs inside programs gets only
# UBSan, as traps, which need no library.
set(undefined -fsanitize=undefined -fno-sanitize=pointer-overflow -fno-sanitize-recover=all)
foreach(guest runtime_core runtime_mpi eaves-runtime eaves-runtime-nompi eaves_api eaves-talp likwid TAU)
    target_compile_options(${guest} PRIVATE ${undefined} -fsanitize-undefined-trap-on-error)
    target_link_options(${guest} PRIVATE -fsanitize-undefined-trap-on-error)
endforeach()

target_compile_options(tool PUBLIC -O1 -fsanitize=address ${undefined})
target_link_options(tool PUBLIC -fsanitize=address,undefined -static-libasan -static-libubsan)
target_sources(tool INTERFACE ${CMAKE_CURRENT_SOURCE_DIR}/options.c)
target_compile_definitions(tool INTERFACE REPORTS="${EAVES_SANITIZER_LOG}")
