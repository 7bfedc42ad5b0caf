enable_testing()
require_library(cmocka cmocka libcmocka-dev)

file(GLOB tests CONFIGURE_DEPENDS test_*.c)
foreach(source IN LISTS tests)
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source})
    target_link_libraries(${name} PRIVATE tool PkgConfig::cmocka)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    add_test(NAME ${name} COMMAND ${name})
endforeach()

set(runtime ${PROJECT_SOURCE_DIR}/src/inside/runtime)
target_sources(test_objects PRIVATE ${runtime}/objects.c)
target_sources(test_concurrency PRIVATE ${runtime}/objects.c ${runtime}/modules.c ${runtime}/cfi.c
    ${runtime}/unwind.c ${runtime}/generated.c ${runtime}/dynamic.c ${runtime}/regions/names.c ${runtime}/regions/registry.c)
target_compile_definitions(test_talp PRIVATE INPUTS="${PROJECT_SOURCE_DIR}/tests/inputs")
target_compile_definitions(test_registry PRIVATE RESULTS="${PROJECT_SOURCE_DIR}/tests/results")
