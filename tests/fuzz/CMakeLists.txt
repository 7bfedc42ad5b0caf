set(src ${PROJECT_SOURCE_DIR}/src)
set(walker python_frames.c ${src}/sources/python/probe/frames.c ${src}/sources/python/probe/objects.c
           ${src}/sources/python/probe/lines.c)
set_source_files_properties(${walker} PROPERTIES COMPILE_OPTIONS -fno-sanitize=address)
add_executable(fuzz fuzz.c ${walker} ${src}/inside/runtime/cfi.c ${src}/inside/runtime/process.c
                    ${src}/inside/runtime/storage.c ${src}/inside/compat/talp/options.c)
target_link_libraries(fuzz PRIVATE tool -fsanitize=fuzzer -Wl,--wrap=binary_open)
