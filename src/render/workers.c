#include "render/workers.h"

Workers workers_create(Pool *pool, Isa isa) {
    return (Workers){pool, isa, memory_zeroed((size_t)pool_size(pool), sizeof(Batch *))};
}

void workers_destroy(Workers *workers) {
    for (int worker = 0; worker < pool_size(workers->pool); worker++) {
        Batch *batch = workers->batches[worker];
        if (batch) {
            tracer_destroy(batch->tracer);
            free(batch->tree);
        }
        free(batch);
    }
    free(workers->batches);
}

Batch *workers_batch(Workers *workers, int worker) {
    if (!workers->batches[worker]) {
        workers->batches[worker] = memory_aligned_zeroed(1, sizeof(Batch));
        workers->batches[worker]->tracer = tracer_create(workers->isa);
    }
    return workers->batches[worker];
}
