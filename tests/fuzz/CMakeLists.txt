add_executable(fuzz fuzz.c ${PROJECT_SOURCE_DIR}/src/inside/runtime/cfi.c ${PROJECT_SOURCE_DIR}/src/inside/compat/talp/options.c)
target_link_libraries(fuzz PRIVATE tool -fsanitize=fuzzer -Wl,--wrap=binary_open)
