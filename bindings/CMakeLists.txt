provide_files(include ../include/eaves.h fortran/eaves.f90)
provide_files(share/eaves/python python/pyproject.toml)
provide_files(share/eaves/python/eaves python/eaves/__init__.py python/eaves/py.typed)

configure_file(../cmake/eaves.pc.in eaves.pc @ONLY)
provide_files(lib/pkgconfig ${CMAKE_CURRENT_BINARY_DIR}/eaves.pc)
write_basic_package_version_file(eavesConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
provide_files(lib/cmake/eaves ../cmake/eavesConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/eavesConfigVersion.cmake)

provide_fortran_module(include eaves fortran/eaves.f90)
