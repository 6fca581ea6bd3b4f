// Our own denoiser. Private to render/.
#pragma once

#include "render/film.h"

// The samples for details can be numbered with this many bits.
enum { DENOISE_DETAIL_BITS = 6 };

// Asks a blank film with guides for more samples of the pixels whose guides are noisy: edges, fine textures
// and blur. Those samples need no light, so they are cheap.
void denoise_plan_details(const Film *film, Film *details);

// Develops the film without its noise. The result depends on neither the threads nor the instruction set.
void denoise_film(const Film *film, const Film *details, Image *image, Pool *pool, Isa isa);
