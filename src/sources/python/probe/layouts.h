/* Where each version of CPython keeps what a stack is read from, in bytes. The offsets are those of
 * its headers, and are the same on all 64-bit machines. Constant. */
#pragma once

#include <stdint.h>

/* How a thread's frames are tied to the native calls of the interpreter that run them. */
enum hosting {
    HOSTS_COUNTED, /* one call for each frame, with no record */
    HOSTS_LINKED,  /* each call has a record on the stack, and these are linked */
    HOSTS_INLINE   /* each call has a frame of its own on the stack, in the same list */
};

/* Those of objects count from the end of their header, which free-threaded builds make longer. */
struct layout {
    uint8_t minor;
    enum hosting hosting;
    uint8_t thread_frame, thread_host; /* without the first, the host has the frame */
    uint8_t host_frame, host_previous;
    uint8_t frame_previous, frame_code, frame_instruction;
    uint8_t frame_kind; /* whether it ends a call, or with HOSTS_INLINE who owns it; 0 for none */
    uint8_t code_name, code_file, code_line, code_lines;
    uint8_t code_instructions; /* 0 where a frame has a number, and not a pointer */
    uint8_t ascii_data, unicode_data;
};

/* clang-format off */
static const struct layout layouts[] = {
    /*                  thread  host   frame              code                   text */
    { 9, HOSTS_COUNTED, 24,  0, 0,  0, 24, 32, 104,  0,    96, 88, 24, 104,   0, 32, 56},
    {10, HOSTS_LINKED,  24, 48, 0,  8, 24, 32,  96,  0,    96, 88, 24, 104,   0, 32, 56},
    {11, HOSTS_LINKED,   0, 56, 8, 16, 48, 32,  56, 68,   112, 96, 56, 120, 168, 32, 56},
    {12, HOSTS_INLINE,   0, 56, 0,  0,  8,  0,  56, 70,   112, 96, 52, 120, 176, 24, 40},
    {13, HOSTS_INLINE,  72,  0, 0,  0,  8,  0,  56, 70,   112, 96, 52, 120, 184, 24, 40},
    {14, HOSTS_INLINE,  72,  0, 0,  0,  8,  0,  56, 74,   112, 96, 52, 120, 192, 24, 40},
};
/* clang-format on */

/* From 3.14 on, a free-threaded build has a copy of the instructions for each thread. Its frames
 * say which, and its code has the copies where others have the instructions. */
#define FRAME_COPY 72
#define COPIES_FIRST 8

#define FIRST_NATIVE_OWNER 3 /* of a frame */
#define TEXT_LENGTH 0
#define TEXT_STATE 16
#define BYTES_SIZE 0
#define BYTES_DATA 16
#define DEBUG_OFFSETS_FREE_THREADED 16 /* in _PyRuntime, from 3.13 on */
