# The calls that LIKWID.jl makes, by ccall. The argument is "launched", "alone", "perfmon" or "hot".
using Base.Threads
using Libdl

const lib = "liblikwid"
const N = 64_000

@noinline function saxpy!(z, a, x, y)
    @inbounds @simd for i in eachindex(z)
        z[i] = a * x[i] + y[i]
    end
end

const x, y = rand(Float32, N), rand(Float32, N)
const zs = [zeros(Float32, N) for _ in 1:nthreads()]

function init()
    @ccall lib.likwid_markerInit()::Cvoid
    @threads :static for _ in 1:nthreads()
        @ccall lib.likwid_markerThreadInit()::Cvoid
    end
end

function marked(tag, z)
    @ccall lib.likwid_markerStartRegion(tag::Cstring)::Cint
    saxpy!(z, 3.141f0, x, y)
    @assert (@ccall lib.likwid_markerStopRegion(tag::Cstring)::Cint) == 0
end

function work(tag)
    @threads :static for thread in 1:nthreads()
        marked(tag, zs[thread])
    end
end

function load()
    @assert find_library(lib) != "" && (@ccall lib.init_configuration()::Cint) == 0
    @assert unsafe_load(Ptr{Cint}(@ccall lib.get_configuration()::Ptr{Cvoid}), 9) == -1
    @assert (@ccall lib.topology_init()::Cint) == 0 && (@ccall lib.numa_init()::Cint) == 0
    println("cpus ", unsafe_load(@ccall lib.get_cpuTopology()::Ptr{UInt32}))
    @assert 0 <= (@ccall lib.likwid_getProcessorId()::Cint) < Sys.CPU_THREADS
    names, summaries, helps = (Ref{Ptr{Cstring}}() for _ in 1:3)
    count = @ccall lib.perfmon_getGroups(
        names::Ref{Ptr{Cstring}}, summaries::Ref{Ptr{Cstring}}, helps::Ref{Ptr{Cstring}})::Cint
    println("groups ", join(unsafe_string.(unsafe_wrap(Array, names[], count)), " "))
    @ccall lib.perfmon_returnGroups(count::Cint, names[]::Ptr{Cstring}, summaries[]::Ptr{Cstring},
                                    helps[]::Ptr{Cstring})::Cvoid
end

# As @perfmon_marker, which runs the work once for each group.
function without_launcher(groups)
    merge!(ENV, Dict("LIKWID_THREADS" => "0,1", "LIKWID_FILEPATH" => "likwid.markerfile",
                     "LIKWID_MODE" => "1", "LIKWID_EVENTS" => join(groups, "|")))
    init()
    @assert (@ccall lib.perfmon_init(2::Cint, Cint[0, 1]::Ptr{Cint})::Cint) == 0
    for _ in groups
        work("saxpy!")
        @ccall lib.likwid_markerNextGroup()::Cvoid
    end
    @ccall lib.likwid_markerClose()::Cvoid
    for region in 0:(@ccall lib.perfmon_readMarkerFile("likwid.markerfile"::Cstring)::Cint)-1
        group = @ccall lib.perfmon_getGroupOfRegion(region::Cint)::Cint
        name = unsafe_string(@ccall lib.perfmon_getGroupName(group::Cint)::Cstring)
        for thread in 0:(@ccall lib.perfmon_getThreadsOfRegion(region::Cint)::Cint)-1
            seconds = @ccall lib.perfmon_getTimeOfRegion(region::Cint, thread::Cint)::Cdouble
            first = @ccall lib.perfmon_getResultOfRegionThread(region::Cint, 0::Cint, thread::Cint)::Cdouble
            rate = @ccall lib.perfmon_getMetricOfRegionThread(region::Cint, 4::Cint, thread::Cint)::Cdouble
            println(name, " ", round(Int, name == "Custom" ? first : rate * seconds * 1e6))
        end
    end
    @ccall lib.perfmon_finalize()::Cvoid
end

# LIKWID.jl has the layouts of LIKWID 5.2, in which a tag is a bstring.
struct Tag
    room::Cint
    length::Cint
    text::Cstring
end

struct Domain
    tag::Ptr{Tag}
    cpu_count::UInt32
    core_count::UInt32
    cpus::Ptr{Cint}
end

struct Domains
    figures::NTuple{6, UInt32}
    count::UInt32
    domains::Ptr{Domain}
end

# As @perfmon, which pins the threads first.
function perfmon()
    all = unsafe_load(@ccall lib.get_affinityDomains()::Ptr{Domains})
    domains = unsafe_wrap(Array, all.domains, all.count)
    println(join((unsafe_string(unsafe_load(each.tag).text) for each in domains), " "))
    cpus = [unsafe_load(domains[1].cpus, i) for i in 1:min(nthreads(), domains[1].cpu_count)]
    @threads :static for thread in 1:nthreads()
        @assert (@ccall lib.likwid_pinThread(cpus[min(thread, end)]::Cint)::Cint) == 1
    end
    @assert (@ccall lib.perfmon_init(length(cpus)::Cint, cpus::Ptr{Cint})::Cint) == 0
    passes() = @threads :static for thread in 1:nthreads()
        foreach(_ -> saxpy!(zs[thread], 3.141f0, x, y), 1:1000thread)
    end
    passes()
    group = @ccall lib.perfmon_addEventSet("PAPI_SP_OPS"::Cstring)::Cint
    @ccall lib.perfmon_setupCounters(group::Cint)::Cint
    @ccall lib.perfmon_startCounters()::Cint
    passes()
    @ccall lib.perfmon_stopCounters()::Cint
    println(sum(i -> (@ccall lib.perfmon_getResult(group::Cint, 0::Cint, (i - 1)::Cint)::Cdouble), eachindex(cpus)))
end

saxpy!(zs[1], 3.141f0, x, y)
if ARGS[1] == "hot"
    foreach(_ -> saxpy!(zs[1], 3.141f0, x, y), 1:100_000)
elseif ARGS[1] == "perfmon"
    perfmon()
elseif ARGS[1] == "alone"
    load()
    without_launcher(["FLOPS_SP"])
    without_launcher(["PAPI_SP_OPS", "FLOPS_DP"])
else
    load()
    init()
    work("saxpy!")
    @ccall lib.likwid_markerClose()::Cvoid
end
