// Writes pictures to files. The bytes do not depend on the number of threads.
#pragma once

#include "base/error.h"
#include "base/pool.h"
#include "image/image.h"
#include "image/stamp.h"
#include "image/tonemap.h"

// The side is JPEG's own limit. The count keeps the byte offsets of every encoder within an int.
enum { IMAGE_MAX_SIDE = 65535, IMAGE_MAX_PIXELS = 1 << 29 };

typedef enum { IMAGE_PNG, IMAGE_JPEG, IMAGE_HDR, IMAGE_PFM, IMAGE_EXR } ImageFormat;

// One number for each pixel of a picture.
typedef struct ImageChannel {
    const char *name;
    const float *values;
    size_t stride; // from one pixel's to the next, in floats
    bool exact;    // never stored as halves
} ImageChannel;

// HDR, PFM and EXR hold linear radiance, with no exposure or tone map.
typedef struct ImageEncoding {
    ImageFormat format;
    double exposure; // stops
    Tonemap tonemap;
    int bit_depth;    // of PNG: 8 or 16
    bool dither;      // hides banding under noise of less than one code value
    int jpeg_quality; // 1 to 100
    bool raw;         // a PNG holds data: 0 to 1 spans the codes evenly, with no tone map or dither
    bool exr_float;   // 32 bits in place of 16
    // Where the picture lies in a larger frame, if it does.
    int left, top, frame_width, frame_height;
    const ImageChannel *extras; // for EXR alone, with names unlike each other, R, G, B and A
    size_t extra_count;
    const Stamp *stamp; // may be NULL
} ImageEncoding;

// By the extension, in any letter case.
bool image_format_of(const char *path, ImageFormat *format, Error *error);

bool image_format_has_alpha(ImageFormat format);

// The folder must exist. The pool may be NULL.
bool image_write(const Image *image, const ImageEncoding *encoding, const char *path, Pool *pool,
                 Error *error);
// Its two steps. The first touches no file, and any thread may take it. `path` is for its messages.
bool image_encode(const Image *image, const ImageEncoding *encoding, const char *path, Pool *pool, Text *file,
                  Error *error);
bool image_store(const Text *file, const ImageEncoding *encoding, const char *path, Error *error);
