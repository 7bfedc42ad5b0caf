/* The name by which roofs are matched to the nodes that ran a program. */
#pragma once

#define CPU_MODEL_SIZE 128

/* Empty if the kernel does not say. */
void cpu_model_read(char model[CPU_MODEL_SIZE]);
