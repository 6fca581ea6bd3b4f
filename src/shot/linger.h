// The stylised blur, in which earlier frames linger and fade.
#pragma once

#include "image/image.h"
#include "shot/stage.h"

// Fills the image with one frame as it is by itself.
typedef bool FrameDrawer(void *context, int frame, Image *image);

// The frames that may be needed again. Zero holds none.
typedef struct Lingering {
    ARRAY(struct Afterimage) kept;
} Lingering;

// Fills the image with the frame, mixed with those before it as its camera asks. What is not kept from
// earlier calls is drawn, and the frame itself always last, so the result does not depend on them.
bool lingering_draw(Lingering *lingering, const Scene *scene, int frame, FrameDrawer *draw, void *context,
                    Image *image);
void lingering_free(Lingering *lingering);
