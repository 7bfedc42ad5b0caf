provide_files(include ../include/eaves.h fortran/eaves.f90)
provide_files(share/eaves/python python/pyproject.toml)
provide_files(share/eaves/python/eaves python/eaves/__init__.py python/eaves/py.typed)

configure_file(../cmake/eaves.pc.in eaves.pc @ONLY)
provide_files(lib/pkgconfig ${CMAKE_CURRENT_BINARY_DIR}/eaves.pc)
write_basic_package_version_file(eavesConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
provide_files(lib/cmake/eaves ../cmake/eavesConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/eavesConfigVersion.cmake)

# The module has no object code, so Fortran need not be one of the project's languages.
find_program(GFORTRAN gfortran)
if(GFORTRAN)
    set(module ${PROJECT_BINARY_DIR}/include/eaves.mod)
    add_custom_command(OUTPUT ${module}
        COMMAND ${GFORTRAN} -fsyntax-only -J ${PROJECT_BINARY_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR}/fortran/eaves.f90
        COMMAND ${CMAKE_COMMAND} -E touch ${module}
        DEPENDS fortran/eaves.f90 VERBATIM)
    add_custom_target(fortran_module ALL DEPENDS ${module})
    install(FILES ${module} DESTINATION include)
endif()
