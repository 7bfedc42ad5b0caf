# The stand-ins, in the folder that `eaves config --compat-prefix` prints.
set(prefix lib/eaves/compat)
set(source ${PROJECT_SOURCE_DIR}/src/common)

add_subdirectory(likwid)
add_subdirectory(talp)
add_subdirectory(tau)
