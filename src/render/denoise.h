// Our own denoiser. Private to render/.
#pragma once

#include "render/film.h"

// The samples for details can be numbered with this many bits.
enum { DENOISE_DETAIL_BITS = 9 };

// Asks a blank film with guides for more samples of the pixels whose guides are noisy: edges, fine textures
// and blur. Those samples need no light, so they are cheap.
// `evidence` is first the film, and then `details` itself, whose samples may have found more glints.
void denoise_plan_details(const Film *film, const Film *evidence, Film *details);

// Develops the film without its noise. The result depends on neither the threads nor the instruction set.
void denoise_film(const Film *film, const Film *details, Image *image, Pool *pool, Isa isa);
