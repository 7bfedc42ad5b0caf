#include "runtime/thread.h"

THREAD_LOCAL struct thread *this_thread;
struct thread *newest_thread;
