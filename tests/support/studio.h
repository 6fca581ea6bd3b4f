// Loads, poses and renders scenes inside the test program.
// Scenes are printf formats in which ' stands for ", and files that they name are in the scratch folder.
#pragma once

#include "base/cpu.h"
#include "image/image.h"
#include "shot/stage.h"

typedef struct Studio {
    Scene scene;
    Stage stage; // at frame 0
} Studio;

// Fails the test if the scene has a mistake. The quality is "unbiased" unless the scene sets one.
Studio *studio_open(const char *format, ...) PRINTF_LIKE(1);
void studio_close(Studio *studio);
void studio_set_frame(Studio *studio, int frame);

// By the name that inspect prints.
int studio_node(const Studio *studio, const char *name);
const Geometry *studio_geometry(const Studio *studio, const char *name);

// These fail the test if a sample is not finite.
Image studio_render(Studio *studio, int frame);
Image studio_render_with(Studio *studio, int frame, Isa isa, int threads);

// For scenes that may be refused: these give NULL or false in place of failing the test. They still fail it
// if a sample is not finite, or if the refusal comes with no message. The stage is not posed until it is
// rendered.
Studio *studio_try_open(const char *json);
bool studio_try_render(Studio *studio, int frame, Image *image); // free the image in either case

// The mean pixel of frame 0.
Vec3 studio_mean(const char *format, ...) PRINTF_LIKE(1);
Vec3 image_mean(const Image *image);

// The volume of an object that fits in a ball `span` wide about the origin, from a picture of the light that
// it absorbs as glass. Good to about 1%. Fails the test if a ray enters and never leaves.
double studio_volume(const char *object, double span);

// What `check` would print about the scene, as "scene.json:...". It lasts until the next call.
const char *studio_mistakes(const char *format, ...) PRINTF_LIKE(1);
