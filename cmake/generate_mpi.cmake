# Writes mpi_calls.inc (rows of struct mpi_call), mpi_hot_calls.inc and mpi_entries.inc (one assembler
# macro call for each symbol) from the list of MPI calls.
#   cmake -D LIST=data/mpi_calls.txt -D OUTPUT=folder -P generate_mpi.cmake
cmake_minimum_required(VERSION 3.18)

set(calls "/* Generated from data/mpi_calls.txt. Do not edit. */\n")
set(entries "${calls}")
set(hot_calls "${calls}")
set(call 0)

macro(add_entries is_fortran is_large)
    foreach(symbol ${ARGN})
        string(APPEND these "mpi_entry ${symbol}, ${call}, ${is_fortran}, ${is_large}\n")
    endforeach()
endmacro()

file(STRINGS "${LIST}" lines REGEX "^MPI_")
foreach(line IN LISTS lines)
    string(REGEX MATCHALL "[^ ]+" words "${line}")
    list(POP_FRONT words name)
    string(TOLOWER "${name}" lower)
    string(TOUPPER "${name}" upper)

    set(these "")
    add_entries(0 0 ${name})
    # Not the bare lower case: a C program may have an mpi_start of its own.
    add_entries(1 0 ${lower}_ ${lower}__ ${upper} ${lower}_f08_ ${lower}_f08ts_)
    if("large" IN_LIST words)
        add_entries(0 1 ${name}_c)
        add_entries(1 1 ${lower}_f08_large_ ${lower}_f08ts_large_ ${lower}_c_f08_ ${lower}_c_f08ts_)
    endif()
    if("cptr" IN_LIST words)
        add_entries(1 0 ${lower}_cptr_)
    endif()
    string(APPEND entries "${these}")
    if("hot" IN_LIST words)
        string(APPEND hot_calls "HOT_CALL(${call}, ${lower})\n")
    endif()

    list(FILTER words INCLUDE REGEX "=")
    list(TRANSFORM words REPLACE "=([A-Z]+)$" "=CALL_\\1")
    list(TRANSFORM words PREPEND ", .")
    list(JOIN words "" fields)
    string(APPEND calls "{.name = \"${name}\"${fields}},\n")
    math(EXPR call "${call} + 1")
endforeach()

file(WRITE "${OUTPUT}/mpi_calls.inc" "${calls}")
file(WRITE "${OUTPUT}/mpi_entries.inc" "${entries}")
file(WRITE "${OUTPUT}/mpi_hot_calls.inc" "${hot_calls}")
