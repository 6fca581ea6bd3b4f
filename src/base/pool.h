// A fixed set of threads that share loops.
#pragma once

#include <stddef.h>

enum { POOL_MAX_THREADS = 1024 };

typedef struct Pool Pool;

// `worker` is below pool_size, and no two running tasks of one loop have the same. The caller is worker 0.
typedef void PoolTask(void *context, size_t index, int worker);

// The calling thread counts as one. The pool is smaller if the system refuses more threads.
Pool *pool_create(int threads);
void pool_destroy(Pool *pool);
int pool_size(const Pool *pool);

// Runs the task for each index below `count`, in any order, and returns when all are done.
// A NULL pool runs them on the calling thread. Tasks must not start loops on the same pool.
void pool_for(Pool *pool, size_t count, PoolTask *task, void *context);
