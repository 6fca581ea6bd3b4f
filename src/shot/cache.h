// The simulation's state at each frame, kept in a folder so that a frame need not replay those before it.
// Entries are named by what the physics depends on, so those of other scenes are passed over. Any number of
// processes may read and fill one folder at once.
#pragma once

#include "shot/shot.h"

typedef struct Cache {
    const char *folder;
    const Scene *scene;
    struct Simulation *simulation;
    uint64_t key;
    bool writable;
    size_t reads, writes;
    Text path;
} Cache;

// From now on the stage's simulation reads the cache, and adds what it lacks. A folder that cannot be written
// is only read, unless `must_write` makes that a failure. The cache must stay in place, and be freed.
bool cache_open(Cache *cache, const char *folder, const Stage *stage, bool must_write, Error *error);
void cache_free(Cache *cache);

// Simulates the frames that it lacks. The scene must have a simulation.
bool cache_bake(Cache *cache, const Frames *frames, ShotProgress *progress, void *context, Report *report);
