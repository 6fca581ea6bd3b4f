// Draws the passes that a frame is asked for, and writes them with its picture.
#pragma once

#include "image/encode.h"
#include "render/passes.h"
#include "shot/capture.h"

// `wanted` is a list of Pass. The capture must hold the frame. If motion is wanted, it holds another exposure
// afterwards, and the stage has been posed anew.
bool layers_draw(Passes *passes, List wanted, Capture *capture, Stage *stage, int frame, Pool *pool, Isa isa,
                 Report *report);
// An EXR file takes the passes as layers. Other formats get a file for each, such as frame_0001.depth.png,
// and the picture is written last.
bool layers_write(const Passes *passes, const Image *image, const ImageEncoding *encoding, const char *path,
                  Pool *pool, Error *error);
// Replaces the text with the name of such a file, and returns it.
const char *layers_path(Pass pass, ImageFormat format, const char *picture, Text *path);
