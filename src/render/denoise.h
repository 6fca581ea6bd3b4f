// Our own denoiser. Private to render/.
#pragma once

#include "render/film.h"

// The image is the film, developed. The result depends on neither the threads nor the instruction set.
void denoise_film(const Film *film, Image *image, Pool *pool, Isa isa);
