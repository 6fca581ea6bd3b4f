#include "render/denoise.h"
#include <stdio.h>
void denoise_film(const Film *film, Image *image, Pool *pool, Isa isa) {
    (void)image;
    (void)pool;
    (void)isa;
    if (getenv("DUMP")) {
        FILE *f = fopen(getenv("DUMP"), "wb");
        fwrite(film->memory, 1, film->size, f);
        fclose(f);
    }
}
