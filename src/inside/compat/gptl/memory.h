/* The process's memory. Safe from any thread. */
#pragma once

/* In KiB. */
struct memory_use {
    long size, resident, shared, code, data;
};

/* GPTL's status. */
int gptl_read_memory(struct memory_use *use);
