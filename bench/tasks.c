/* Prints the nanoseconds of an empty task of ITT's. */
#include "annotations/itt_hook.h"
#include "batches.h"

#define TASKS 20000

static void *domain, *label;

static double batch(void)
{
    itt_id none = {0};
    double began = now();
    for (int i = 0; i < TASKS; i++) {
        ITT_IF_THERE(task_begin, domain, none, none, label);
        ITT_IF_THERE(task_end, domain);
    }
    return (now() - began) / TASKS * 1e9;
}

int main(void)
{
    itt_start();
    domain = ITT(domain_create)("bench");
    label = ITT(string_handle_create)("task");
    printf("%f\n", median_of(batch, 51));
}
