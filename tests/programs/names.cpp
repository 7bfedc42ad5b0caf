// Functions whose symbols look nothing like their source.
#include <string>
#include <vector>

#include "clocks.h"

namespace physics
{
template <typename Number, int Order> struct Solver {
    __attribute__((noinline)) std::string step(const std::vector<Number> &) const
    {
        BURN(0.1);
        return "done";
    }
    __attribute__((noinline)) bool operator<(const Solver &) const
    {
        BURN(0.1);
        return false;
    }
};

template <typename Number> __attribute__((noinline)) std::vector<Number> spread(Number value)
{
#pragma omp parallel num_threads(2)
    BURN(0.1);
    return {value};
}
} // namespace physics

namespace
{
__attribute__((noinline)) void hidden(double seconds)
{
    BURN(seconds);
}
} // namespace

int main()
{
    physics::Solver<double, 3> solver, other;
    hidden(0.1);
    return solver.step(physics::spread(1.0)).empty() || solver < other;
}
