// Lambdas and templates that one name would merge.
#include <map>
#include <string>
#include <vector>

#include "clocks.h"

template <typename Body> __attribute__((noinline)) void each(Body body)
{
    body(0.1);
}

// NOLINTBEGIN(bugprone-suspicious-semicolon): it is BURN's empty body
__attribute__((noinline)) void flux()
{
    each([](double seconds) { BURN(seconds); });               // the first
    each([](auto seconds) { BURN_IN_STEPS(seconds, 90000); }); // the second
}

struct Mesh {
    __attribute__((noinline)) void update() const
    {
        each([](double seconds) { BURN_IN_STEPS(seconds, 80000); }); // in a method
    }
};
// NOLINTEND(bugprone-suspicious-semicolon)

template <typename Store, int Order> __attribute__((noinline)) void integrate()
{
    BURN_IN_STEPS(0.1, 30000 * Order);
}

using Store = std::map<std::string, std::vector<double>>;

int main()
{
    flux();
    Mesh().update();
    integrate<Store, 2>();
    integrate<Store, 4>();
}
