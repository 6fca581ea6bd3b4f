// Intel's Open Image Denoise 2, loaded when a scene asks for it. Private to render/.
#pragma once

#include "render/film.h"

typedef struct Oidn Oidn;

// Returns NULL if the library is missing or will not start.
Oidn *oidn_open(int threads, Error *error);
void oidn_close(Oidn *oidn);
// The image is the film, developed.
bool oidn_denoise(Oidn *oidn, const Film *film, Image *image, Error *error);
