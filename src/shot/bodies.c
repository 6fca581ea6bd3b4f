// Refuses bodies, for want of a solver.
#include "shot/bodies.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

bool bodies_open(Bodies **bodies, Stage *ticks, const Setup *setup, Report *report) {
    *bodies = NULL;
    for (size_t i = 0; i < ticks->scene->nodes.count; i++)
        if (ticks->scene->nodes.items[i].simulated)
            return report_add(report, ticks->scene->nodes.items[i].entity->source,
                              "this version has no rigid bodies; remove \"body\"");
    return true;
}
void bodies_close(Bodies *bodies) {}
void bodies_place(const Bodies *bodies, int node, double share, Affine *world_from_node) {}
bool bodies_step(Bodies *bodies, Stage *ticks, const Tick *tick, Report *report) {
    return true;
}
Movable *bodies_movable(Bodies *bodies, int node) {
    return NULL;
}
void bodies_absorb(Bodies *bodies) {}
void bodies_archive(Bodies *bodies, Archive *archive) {}
void bodies_surface(const Bodies *bodies, int node, ColliderParams *surface) {}
void bodies_inspect_object(const Bodies *bodies, int node, double share, Text *text) {}
void bodies_inspect_contacts(const Bodies *bodies, double from, double to, Text *text) {}
