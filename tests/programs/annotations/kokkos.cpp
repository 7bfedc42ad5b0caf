// Each kind of Kokkos's annotations. It prints how long "solve", its kernels "smooth" and "span"
// lasted, and how many fences there were.
#include <Kokkos_Core.hpp>
#include <cstdio>
#include <cstring>

#include "../clocks.h"

static int fences;

struct Unlabelled {
    void operator()(int) const
    {
    }
};

static void own_tool(const char *label, uint32_t, uint64_t *)
{
    std::printf("own tool: %s\n", label);
}

static void smooth()
{
    BURN(0.02);
}

static void run()
{
    Kokkos::View<double *> from("from", 1000), to("to", 1000);
    Kokkos::deep_copy(from, 1.0);
    Kokkos::deep_copy(to, from);
    Kokkos::Tools::Experimental::set_begin_fence_callback(
        [](const char *, uint32_t, uint64_t *) { fences++; });
    double smoothing = 0, sum = 0, began = now();
    Kokkos::Profiling::pushRegion("solve");
    for (int i = 0; i < 3; i++) {
        smoothing -= now();
        Kokkos::parallel_for("smooth", 1, [](int) { smooth(); });
        smoothing += now();
        BURN(0.01);
    }
    Kokkos::parallel_reduce(
        "norm", 1000, [=](int i, double &part) { part += to(i); }, sum);
    Kokkos::Profiling::popRegion();
    double middle = now();
    uint32_t section = 0;
    Kokkos::Profiling::createProfileSection("span", &section);
    Kokkos::Profiling::startSection(section);
    Kokkos::parallel_scan("offsets", 10, [](int i, int &part, bool) { part += i; });
    Kokkos::parallel_for(1, Unlabelled());
    Kokkos::parallel_for(std::string(5000, 'x'), 1, Unlabelled());
    BURN(0.02);
    Kokkos::Profiling::stopSection(section);
    double ended = now();
    Kokkos::Profiling::destroyProfileSection(section);
    std::printf("%f %f %f %d %g\n", middle - began, smoothing, ended - middle, fences, sum);
}

int main(int argc, char **argv)
{
    if (argc > 1 && !std::strcmp(argv[1], "own"))
        Kokkos::Tools::Experimental::set_begin_parallel_for_callback(own_tool);
    Kokkos::initialize(argc, argv);
    run();
    Kokkos::finalize();
}
