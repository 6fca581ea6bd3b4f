#include "accel/tracer.h"

static Traversal *const TRAVERSALS[] = ISA_VERSIONS(traverse);

Tracer *tracer_create(Isa isa) {
    Tracer *tracer = memory_aligned_zeroed(1, sizeof *tracer);
    tracer->isa = isa;
    return tracer;
}

void tracer_destroy(Tracer *tracer) {
    free(tracer);
}

void trace_closest(Tracer *tracer, const World *world, const Rays *rays, Hits *hits) {
    TRAVERSALS[tracer->isa](tracer, world, rays, hits, false);
}

void trace_any(Tracer *tracer, const World *world, const Rays *rays, Hits *hits) {
    TRAVERSALS[tracer->isa](tracer, world, rays, hits, true);
}
