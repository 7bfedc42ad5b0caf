# The stand-ins, in the folder that `eaves config --compat-prefix` prints.
set(prefix lib/eaves/compat)
set(source ${PROJECT_SOURCE_DIR}/src/common)

function(provide_link folder name target)
    file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${folder})
    file(CREATE_LINK ${target} ${PROJECT_BINARY_DIR}/${folder}/${name} SYMBOLIC)
    install(FILES ${PROJECT_BINARY_DIR}/${folder}/${name} DESTINATION ${folder})
endfunction()

add_subdirectory(gptl)
add_subdirectory(likwid)
add_subdirectory(talp)
add_subdirectory(tau)
