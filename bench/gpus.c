/* Feeds the core through a stand-in for CUPTI. Prints nanoseconds for each record or launch, and
 * the peak of memory in megabytes. Usage: gpus records|launches|deep */
#include "batches.h"
#include "gpu/feeder.h"
#include "gpu/model.h"

#define BATCH 100000
#define STREAMS 4

static const char *const names[] = {"_Z5relaxPdi", "_Z6smoothPdi", "_Z8restrictPdi", NULL};
static int depth = 5;

/* The streams' records overlap, and each stream's come together. */
static double records(void)
{
    static int64_t moment;
    moment = moment ? moment : model_now();
    double began = now();
    for (int burst = 0; burst < BATCH / 1000; burst++, moment += 250 * 40L)
        for (int i = 0; i < 1000; i++) {
            int64_t start = moment + i % 250 * 40L + i / 250 * 7L;
            feeder_add(i / 250 % 2, names[i % STREAMS], start, start + 16, 0);
        }
    feeder_flush();
    return (now() - began) * 1e9 / BATCH;
}

static __attribute__((noinline)) uint32_t launch(int frames)
{
    volatile uint32_t number = frames > 1 ? launch(frames - 1) : feeder_call();
    return number;
}

static double launches(void)
{
    static int64_t moment;
    moment = moment ? moment : model_now();
    double began = now();
    for (int i = 0; i < BATCH; i++, moment += 10)
        feeder_add(0, names[0], moment, moment + 5, launch(depth));
    feeder_flush();
    return (now() - began) * 1e9 / BATCH;
}

int main(int argc, char **argv)
{
    const char *name = argc > 1 ? argv[1] : "";
    int is_records = !strcmp(name, "records");
    depth = strcmp(name, "deep") ? depth : 30;
    feeder_start();
    double each = median_of(is_records ? records : launches, is_records ? 101 : 11);
    printf("%f %f\n", each, peak_megabytes());
    return 0;
}
