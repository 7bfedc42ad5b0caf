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

target_sources(test_objects PRIVATE ${PROJECT_SOURCE_DIR}/src/runtime/objects.c)
target_link_libraries(test_objects PRIVATE ${CMAKE_DL_LIBS})
