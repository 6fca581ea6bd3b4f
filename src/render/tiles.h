// Shares a frame's samples among the threads. Private to render/.
#pragma once

#include "render/film.h"
#include "render/radiosity.h"
#include "render/renderer.h"

// How many samples every pixel gets before any gets more.
int tiles_first_round(const RenderSettings *render);
// Takes all samples for a blank film, and counts them and their rays.
void tiles_expose(Film *film, const RenderRequest *request, const FrameJob *job, const Radiosity *radiosity,
                  Workers *workers, RenderTally *tally);
// Takes just the samples that its pixels want.
void tiles_expose_wanted(Film *film, const FrameJob *job, Workers *workers, RenderTally *tally);
