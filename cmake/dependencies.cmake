# Finds what the build needs, and says how to get what is missing. Installs nothing.
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

function(require_library name module debian_package)
    pkg_check_modules(${name} IMPORTED_TARGET GLOBAL ${module})
    if(NOT ${name}_FOUND)
        message(FATAL_ERROR "eaves needs ${module}. On Debian: apt-get install ${debian_package}")
    endif()
endfunction()

require_library(libdw libdw libdw-dev)
# The runtime takes its constants from dwarf.h, and does not link the library.
include_directories(SYSTEM ${libdw_INCLUDE_DIRS})
require_library(libelf libelf libelf-dev)
require_library(sqlite sqlite3 libsqlite3-dev)
require_library(jansson jansson libjansson-dev)
require_library(zlib zlib zlib1g-dev)
require_library(yaml yaml-0.1 libyaml-dev)
require_library(hwloc hwloc libhwloc-dev)

# Debian's Zydis has no pkg-config file.
find_path(ZYDIS_HEADERS Zydis/Zydis.h)
find_library(ZYDIS_LIBRARY Zydis)
if(NOT ZYDIS_HEADERS OR NOT ZYDIS_LIBRARY)
    message(FATAL_ERROR "eaves needs Zydis 4. On Debian: apt-get install libzydis-dev")
endif()
include_directories(SYSTEM ${ZYDIS_HEADERS})

find_path(PFM_HEADERS perfmon/pfmlib_perf_event.h)
find_library(PFM_LIBRARY pfm)
if(NOT PFM_HEADERS OR NOT PFM_LIBRARY)
    message(FATAL_ERROR "eaves needs libpfm4. On Debian: apt-get install libpfm4-dev")
endif()
include_directories(SYSTEM ${PFM_HEADERS})

# Only for __cxa_demangle. The C compiler's driver knows where its own C++ library is.
set(demangler stdc++)

file(GLOB clang_headers /usr/lib/llvm-*/lib/clang/*/include /usr/lib*/clang/*/include)
find_file(OMP_TOOLS_HEADER omp-tools.h PATHS ${clang_headers})
if(NOT OMP_TOOLS_HEADER)
    message(FATAL_ERROR "eaves needs omp-tools.h. On Debian: apt-get install libomp-dev. "
                        "Elsewhere, pass -D OMP_TOOLS_HEADER=/path/to/omp-tools.h")
endif()
# A copy, because its folder also holds Clang's own stddef.h and the like.
configure_file(${OMP_TOOLS_HEADER} third_party/omp-tools.h COPYONLY)
