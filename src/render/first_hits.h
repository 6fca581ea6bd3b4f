// The stage behind passes_draw. Private to render/.
#pragma once

#include "render/batch.h"
#include "render/passes.h"

// Where the samples of a batch go: sample i to pixel i of each that is not NULL.
typedef struct FirstHits {
    bool centered;
    float weight; // of a sample that is not centred
    Float3 *pixels[PASS_COUNT];
} FirstHits;

typedef void FirstHitStage(const FrameJob *job, Batch *batch, const FirstHits *target);
ISA_DECLARE(FirstHitStage, first_hits);

// In pixels. For what a centred ray met, or with NO_HIT for the sky in the direction given as the point.
Float3 passes_motion(const FrameJob *job, const Site *site, Vec3 point);
