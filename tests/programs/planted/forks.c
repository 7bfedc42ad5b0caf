/* process_imbalance solve: one child has five times the cases of the other. */
#include "planted.h"

static NAMED void solve(int cases)
{
    BURN(0.1 * cases);
}

int main(int count, char **words)
{
    (void)words;
    for (int child = 0; child < 2; child++) {
        if (fork() == 0) {
            solve(count > 1 ? 3 : 1 + 4 * child);
            _exit(0);
        }
    }
    wait_for_children();
    return 0;
}
