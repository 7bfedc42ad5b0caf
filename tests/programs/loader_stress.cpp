// loader_stress PLUGIN SECONDS: 8 threads that live in the loader's and the allocator's locks.
#include <dlfcn.h>
#include <execinfo.h>

#include <cstdlib>
#include <stdexcept>
#include <thread>
#include <vector>

#include "clocks.h"

static void use_plugin(const char *path)
{
    void *plugin = dlopen(path, RTLD_NOW);
    if (!plugin)
        abort();
    reinterpret_cast<void (*)()>(dlsym(plugin, "plugin_work"))();
    dlclose(plugin);
}

static void stress(const char *plugin, double until)
{
    while (now() < until) {
        try {
            throw std::runtime_error("thrown on purpose");
        } catch (const std::exception &) {
            void *frames[16];
            backtrace(frames, 16);
        }
        std::vector<char> memory(100000);
        use_plugin(plugin);
    }
}

int main(int count, char **words)
{
    std::vector<std::thread> threads(count == 3 ? 8 : 0);
    for (auto &thread : threads)
        thread = std::thread(stress, words[1], now() + strtod(words[2], nullptr));
    for (auto &thread : threads)
        thread.join();
}
