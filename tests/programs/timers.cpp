// TAU's timers that end with their scope, also by an exception.
#include <TAU.h>

#include <stdexcept>

namespace
{
struct Grid {
    void solve()
    {
        TAU_TYPE_STRING(type, std::string("void (") + "Grid)");
        TAU_PROFILE("solve", type, TAU_USER);
        throw std::runtime_error(TAU_CT(*this).c_str());
    }
};
} // namespace

int main(int count, char **words)
{
    TAU_PHASE("main", "", TAU_DEFAULT);
    TAU_INIT(&count, &words);
    for (int pass = 0; pass < 3; pass++) {
        try {
            Grid().solve();
        } catch (const std::runtime_error &) {
            continue;
        }
    }
    return 0;
}
