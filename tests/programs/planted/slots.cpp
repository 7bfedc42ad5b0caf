/* false_sharing publish: threads store to neighbouring fields on the heap. */
#include <atomic>
#include <memory>
#include <thread>

#include "planted.h"

struct alignas(64) slots {
    std::atomic<int> progress[64];
};

extern "C" NAMED void publish(std::atomic<int> *progress)
{
    for (int i = 0; i < 20000000; i++)
        *progress = i;
}

int main(int count, char **words)
{
    (void)words;
    auto shared = std::make_unique<slots>();
    std::thread other(publish, &shared->progress[count > 1 ? 32 : 1]);
    publish(&shared->progress[0]);
    other.join();
    return 0;
}
