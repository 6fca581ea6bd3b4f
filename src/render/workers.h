// Each thread's working memory, kept from frame to frame. Private to render/.
#pragma once

#include "render/batch.h"

typedef struct Workers {
    Pool *pool;
    Isa isa;
    Batch **batches; // one for each worker, made when it first needs it
} Workers;

Workers workers_create(Pool *pool, Isa isa);
void workers_destroy(Workers *workers);
Batch *workers_batch(Workers *workers, int worker);
