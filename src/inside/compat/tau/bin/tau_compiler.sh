#!/bin/bash
# TAU's compiler wrappers, served by eaves. The name under which this is called gives the language;
# under its own, the first word that is no option of TAU's is the compiler.
self=${0##*/}
prefix=$(dirname "$(dirname "$(readlink -f "$0")")")

say() { printf '%s: %s\n' "$self" "$*" >&2; }

usage() {
    cat <<END
Usage: $self [TAU'S OPTIONS] COMPILER'S ARGUMENTS...

Compile with a timer in each function, and link to eaves's stand-in for TAU.

  -tau_makefile=FILE       As TAU_MAKEFILE. "-mpi" and "-openmp" in its name choose those
  -tau_options=OPTIONS     As TAU_OPTIONS; these may also stand alone:
    -optLinkOnly           Add no timers but the program's own and MPI's
    -optTauSelectFile=FILE Add them only to the source files that FILE selects
    -optAppCC=COMPILER     Also -optAppCXX and -optAppF90; or set TAU_CC, TAU_CXX or TAU_F90
    -optCompile=FLAGS      More flags for compiling; -optLinking for linking
    -optMpi, -optNoMpi     Use MPI's compiler, or do not
    -optDisable            Build without TAU
    -optVerbose            Print the command
  -show                    Print the command, and do not run it
  -tau:showcompiler, -tau:showincludes, -tau:showlibs
END
}

case $self in
*cc*) language=CC serial=gcc parallel=mpicc compiler=${TAU_CC-} ;;
*cxx*) language=CXX serial=g++ parallel=mpicxx compiler=${TAU_CXX-} ;;
*f90* | *f77*) language=F90 serial=gfortran parallel=mpif90 compiler=${TAU_F90-} ;;
*) language=ANY compiler= ;;
esac
stub=${TAU_MAKEFILE-} selection= action=run mpi= adds_timers=1 is_on=1 is_verbose= links=1
arguments=() sources=() compile_flags=() link_flags=()

# Splits as a shell would, since TAU_OPTIONS may hold quotes.
take_options() {
    local option
    while IFS= read -r option; do
        [[ $option ]] && take_option "$option"
    done < <(xargs printf '%s\n' <<<"$1")
}

# The options that are not named here steer TAU's own parsers and libraries.
take_option() {
    case $1 in
    -optLinkOnly) adds_timers= ;;
    -optDisable) is_on= ;;
    -optVerbose | -tau:verbose) is_verbose=1 ;;
    -optQuiet) is_verbose= ;;
    -optMpi) mpi=yes ;;
    -optNoMpi) mpi=no ;;
    -optTauSelectFile=*) selection=${1#*=} ;;
    -optApp"$language"=*) compiler=${1#*=} ;;
    -optCompile=*) read -ra compile_flags <<<"${1#*=}" ;;
    -optLinking=*) read -ra link_flags <<<"${1#*=}" ;;
    -optTrackIO | -optTrackMemoryLeaks | -optDetectMemoryLeaks | -optMemDbg)
        say "$1 is ignored; \`eaves run\` shows I/O and memory with no option" ;;
    esac
}

take_options "${TAU_OPTIONS-}"
while (($#)); do
    case $1 in
    -tau_makefile=*) stub=${1#*=} ;;
    -tau_options=*) take_options "${1#*=}" ;;
    -tau:makefile) stub=${2-} && shift ;;
    -tau:options) take_options "${2-}" && shift ;;
    -tau:help) usage && exit ;;
    -show | -tau:show) action=show ;;
    -tau:show*) action=${1#-tau:} ;;
    -opt[A-Z]* | -tau:*) take_option "$1" ;;
    -c | -S | -E | -M | -MM | -fsyntax-only) links= && arguments+=("$1") ;;
    -o | -MF | -MT | -include) arguments+=("$1" "${2-}") && shift ;;
    -*) arguments+=("$1") ;;
    *)
        if [[ $language == ANY && ! $compiler ]]; then
            compiler=$1
        else
            arguments+=("$1") && has_input=1
            [[ $1 =~ \.([cCfF]|cc|cpp|cxx|c\+\+|cu|[fF](or|77|90|95|03|08))$ ]] && sources+=("$1")
        fi
        ;;
    esac
    shift
done

tags=-${stub##*/}-
if [[ ! $mpi && $stub == *Makefile.tau* ]]; then
    [[ $tags == *-mpi-* ]] && mpi=yes || mpi=no
fi
if [[ ! $compiler && $language != ANY ]]; then
    [[ $mpi == yes || (! $mpi && $(command -v "$parallel")) ]] && compiler=$parallel || compiler=$serial
fi
if [[ ! $compiler || (${#arguments[@]} == 0 && $action == run) ]]; then
    usage >&2
    exit 2
fi
if [[ ${EAVES_IN_TAU_WRAPPER-} ]]; then
    say "its compiler calls it again; name a real one in TAU_CC, TAU_CXX or TAU_F90"
    exit 2
fi
export EAVES_IN_TAU_WRAPPER=1
read -ra compiler <<<"$compiler"

# A selection file has lists between BEGIN_ and END_ lines. Those of files hold patterns.
selects() {
    local line list='' is_included='' has_includes='' is_excluded=''
    while read -r line || [[ $line ]]; do
        line=${line#\"} && line=${line%\"}
        # shellcheck disable=SC2053
        case $list:$line in
        *: | *:\#*) ;;
        *:BEGIN_*) list=${line#BEGIN_} ;;
        *:END_*) list= ;;
        FILE_INCLUDE_LIST:*) has_includes=1 && [[ $1 == $line || $1 == */$line ]] && is_included=1 ;;
        FILE_EXCLUDE_LIST:*) [[ $1 == $line || $1 == */$line ]] && is_excluded=1 ;;
        *) ignored=1 ;;
        esac
    done < <(tr -d '\r' <"$selection")
    [[ ! $is_excluded && ($is_included || ! $has_includes) ]]
}

# One command has one set of flags, so any source that is selected decides for all.
if [[ $selection && $adds_timers && ${#sources[@]} != 0 ]]; then
    [[ -r $selection ]] || { say "cannot read $selection; check -optTauSelectFile" && exit 2; }
    adds_timers= ignored=
    for source in "${sources[@]}"; do
        selects "$source" && adds_timers=1
    done
    [[ $ignored ]] && say "only the lists of files in $selection apply; a file that is selected has a timer in every function"
fi

# The small functions of system headers would drown the program's own.
timer_flags() {
    case $("${compiler[@]}" --version 2>/dev/null) in
    *clang* | *oneAPI*) flags+=(-finstrument-functions-after-inlining) ;;
    *"Free Software"*) flags+=(-finstrument-functions
        "-finstrument-functions-exclude-file-list=/usr/include/,/lib/gcc/,/include/c++/,$prefix/include/") ;;
    *) flags+=(-finstrument-functions) ;;
    esac
}

# Programs test these macros to learn how TAU was configured.
includes=(-DPROFILING_ON -DTAU_DOT_H_LESS_HEADERS "-I$prefix/include")
[[ $mpi == yes || ${compiler[0]##*/} == mpi* ]] && includes+=(-DTAU_MPI)
[[ $tags == *-pthread-* ]] && includes+=(-DPTHREADS)
[[ $tags == *-openmp-* ]] && includes+=(-DTAU_OPENMP)
libraries=("-L$prefix/lib" -Xlinker -rpath -Xlinker "$prefix/lib" "-Wl,--push-state,--no-as-needed")
[[ $is_on ]] && libraries+=(-lTAU) || libraries+=(-lTauDisable)
libraries+=("-Wl,--pop-state")
[[ $is_on ]] || includes=("-I$prefix/include")
flags=("${includes[@]}" "${compile_flags[@]}")
[[ $tags == *-openmp-* ]] && flags+=(-fopenmp)
[[ $is_on && $adds_timers && ${#sources[@]} != 0 ]] && flags+=(-g) && timer_flags

# TAU's library comes before MPI's, and Makefiles count on it to bring libm and threads. Without an
# input, the compiler is only asked a question.
if [[ $links && (${has_input-} || $action == show) ]]; then
    command=("${compiler[@]}" "${flags[@]}" "${libraries[@]}" "${arguments[@]}" "${link_flags[@]}" -lm -pthread)
else
    command=("${compiler[@]}" "${flags[@]}" "${arguments[@]}")
fi

case $action in
run)
    [[ $is_verbose ]] && say "${command[*]}"
    exec "${command[@]}"
    ;;
show) echo "${command[*]}" ;;
showcompiler) echo "${compiler[*]}" ;;
showincludes) echo "${includes[*]}" ;;
showlibs | showsharedlibs) echo "${libraries[*]}" ;;
*) say "there is no option -tau:$action; -tau:help lists them" && exit 2 ;;
esac
