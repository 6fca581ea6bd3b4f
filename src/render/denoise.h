// Our own denoiser. Private to render/.
#pragma once

#include "render/film.h"
#include "render/renderer.h"
#include "render/workers.h"

// About as many unlit samples as an outline gets, which is how finely textures are seen.
enum { DENOISE_USUAL_DETAILS = 64 };

// Develops a film without its noise. It must have guides from samples that were aimed evenly, and is spoilt.
// The result depends on neither the threads nor the instruction set.
void denoise_film(Film *film, const FrameJob *job, Workers *workers, Image *image, RenderTally *tally);
