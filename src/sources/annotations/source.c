/* Annotations that a program has for other tools. They become regions, which belong to the core. */
#include "model/source.h"
#include "segment/layout.h"

const struct source annotations_source = {
    .losses = LOSSES(
        LOSS_KIND(RANGE_DEPTH, "Annotations were nested over 256 deep, and the deeper ones were "
                               "ignored. Pop each range that is pushed."),
        LOSS_KIND(KOKKOS_DISTURBED,
                  "Kokkos's kernels are not regions, because this Kokkos would print or fence for "
                  "a tool. To accept that, set KOKKOS_TOOLS_LIBS, or before Kokkos 3.7 "
                  "KOKKOS_PROFILE_LIBRARY, to libeaves-runtime.so.",
                  .is_harmless = true)),
};
