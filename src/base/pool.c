#include "base/pool.h"

#include "base/memory.h"
#include "base/signals.h"

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

enum { STACK_BYTES = 2 << 20 };

typedef struct Worker {
    Pool *pool;
    pthread_t thread;
} Worker;

struct Pool {
    pthread_mutex_t lock;
    pthread_cond_t started, finished;
    Worker *workers;
    int size;
    int busy;                 // workers that have not finished the current loop
    unsigned long generation; // counts loops, so that a worker joins each once
    bool closing;

    PoolTask *task;
    void *context;
    size_t count;
    atomic_size_t next;
};

static void take_tasks(Pool *pool, int worker) {
    for (size_t index; (index = atomic_fetch_add(&pool->next, 1)) < pool->count;)
        pool->task(pool->context, index, worker);
}

static void *work(void *argument) {
    Worker *worker = argument;
    Pool *pool = worker->pool;
    pthread_mutex_lock(&pool->lock);
    for (unsigned long joined = 0;; joined++) {
        while (!pool->closing && pool->generation == joined)
            pthread_cond_wait(&pool->started, &pool->lock);
        if (pool->closing)
            break;
        pthread_mutex_unlock(&pool->lock);
        take_tasks(pool, (int)(worker - pool->workers));
        pthread_mutex_lock(&pool->lock);
        if (--pool->busy == 0)
            pthread_cond_signal(&pool->finished);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

Pool *pool_create(int threads) {
    Pool *pool = memory_zeroed(1, sizeof *pool);
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->started, NULL);
    pthread_cond_init(&pool->finished, NULL);
    pool->workers = memory_zeroed((size_t)threads, sizeof *pool->workers);

    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    const sigset_t mask = signals_hold(); // so that the caller alone decides when they may arrive
    for (pool->size = 1; pool->size < threads; pool->size++) {
        Worker *worker = &pool->workers[pool->size];
        worker->pool = pool;
        if (pthread_create(&worker->thread, &attributes, work, worker) != 0)
            break;
    }
    signals_release(&mask);
    pthread_attr_destroy(&attributes);
    return pool;
}

void pool_destroy(Pool *pool) {
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pthread_cond_broadcast(&pool->started);
    pthread_mutex_unlock(&pool->lock);
    for (int i = 1; i < pool->size; i++)
        pthread_join(pool->workers[i].thread, NULL);
    pthread_cond_destroy(&pool->started);
    pthread_cond_destroy(&pool->finished);
    pthread_mutex_destroy(&pool->lock);
    free(pool->workers);
    free(pool);
}

int pool_size(const Pool *pool) {
    return pool ? pool->size : 1;
}

void pool_for(Pool *pool, size_t count, PoolTask *task, void *context) {
    if (pool_size(pool) == 1 || count <= 1) {
        for (size_t index = 0; index < count; index++)
            task(context, index, 0);
        return;
    }
    pthread_mutex_lock(&pool->lock);
    pool->task = task;
    pool->context = context;
    pool->count = count;
    atomic_store(&pool->next, 0);
    pool->busy = pool->size - 1;
    pool->generation++;
    pthread_cond_broadcast(&pool->started);
    pthread_mutex_unlock(&pool->lock);

    take_tasks(pool, 0);

    pthread_mutex_lock(&pool->lock);
    while (pool->busy)
        pthread_cond_wait(&pool->finished, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}
