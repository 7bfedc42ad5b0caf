#include "perfctr/stand_in.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cuda/cupti.h"
#include "formats/likwid_helper.h"
#include "perfctr/listings.h"
#include "perfctr/stand_in_topology.h"
#include "planner/planner.h"
#include "segment/launchers.h"

static int print_gpus(void)
{
    /* The driver's numbers for the members of a GpuDevice, from ccapMajor on. */
    static const int attributes[] = {75, 76, 1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14,
                                     30, 38, 36, 33, 34, 50, 12, 16, 39, 37, 41, 32, 40, 19, 18};
    int count = 0;
    unsetenv("CUDA_INJECTION64_PATH"); /* We may have been started by a program that is measured. */
    if (!driver_load() || cuda.cuInit(0) || cuda.cuDeviceGetCount(&count))
        count = 0;
    printf("%d" LIKWID_SEPARATOR, count);
    for (int device = 0; device < count; device++) {
        char name[256] = "";
        size_t memory = 0;
        cuda.cuDeviceGetName(name, sizeof name, device);
        cuda.cuDeviceTotalMem_v2(&memory, device);
        printf("%s" LIKWID_SEPARATOR "%zu", name, memory);
        for (size_t i = 0; i < LENGTH(attributes); i++) {
            int value = 0;
            cuda.cuDeviceGetAttribute(&value, attributes[i], device);
            printf(" %d", value);
        }
        fputs(LIKWID_SEPARATOR, stdout);
    }
    return EXIT_SUCCESS;
}

/* The library has only NAN to give for these, so the reasons are said here, each once. */
static void explain_absent_events(const struct plan *plan)
{
    PLAN_EACH (event, plan->events) {
        bool is_first = event->reason[0];
        char *names = NULL;
        PLAN_EACH (other, plan->events) {
            if (strcmp(other->reason, event->reason) != 0)
                continue;
            is_first &= other >= event;
            text_append(&names, "%s%s", names ? ", " : "", other->name);
        }
        if (is_first)
            say("NaN stands for %s: %s", names, event->reason);
        free(names);
    }
}

static int print_plan(const char *request)
{
    static struct planner planner;
    struct error error;
    const char *text =
        planner_add(&planner, request, &error) ? planner_finish(&planner, &error) : NULL;
    if (!text) {
        say("%s", error.message);
    } else if (launched_task().rank == 0) {
        PLAN_EACH (note, planner.plan.notes)
            say("%s", *note);
        explain_absent_events(&planner.plan);
    }
    fputs(text ? text : "", stdout);
    planner_free(&planner);
    return text ? EXIT_SUCCESS : EXIT_FAILURE;
}

int stand_in_answer(char *const *words, size_t count)
{
    const char *question = count ? words[0] : "";
    if (!strcmp(question, LIKWID_GROUPS) || !strcmp(question, LIKWID_GPU_GROUPS)) {
        list_groups_for_stand_in(!strcmp(question, LIKWID_GPU_GROUPS));
        return EXIT_SUCCESS;
    }
    if (!strcmp(question, LIKWID_GPUS))
        return print_gpus();
    if (!strcmp(question, LIKWID_PLAN) && count == 2)
        return print_plan(words[1]);
    if (!strcmp(question, LIKWID_CPUS) && count == 3)
        return stand_in_print_cpus(words[1], words[2]) ? EXIT_SUCCESS : EXIT_FAILURE;
    return !strcmp(question, LIKWID_TOPOLOGY) && stand_in_print_topology() ? EXIT_SUCCESS
                                                                           : EXIT_FAILURE;
}
