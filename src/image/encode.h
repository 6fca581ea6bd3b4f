// Writes pictures to files. The bytes do not depend on the number of threads.
#pragma once

#include "base/error.h"
#include "base/pool.h"
#include "image/image.h"
#include "image/tonemap.h"

// The side is JPEG's own limit. The count keeps the byte offsets of every encoder within an int.
enum { IMAGE_MAX_SIDE = 65535, IMAGE_MAX_PIXELS = 1 << 29 };

typedef enum { IMAGE_PNG, IMAGE_JPEG, IMAGE_HDR, IMAGE_PFM } ImageFormat;

// HDR and PFM hold linear radiance, and use none of the fields but `format`.
typedef struct ImageEncoding {
    ImageFormat format;
    double exposure; // stops
    Tonemap tonemap;
    int bit_depth;    // of PNG: 8 or 16
    bool dither;      // hides banding under noise of less than one code value
    int jpeg_quality; // 1 to 100
} ImageEncoding;

// By the extension, in any letter case.
bool image_format_of(const char *path, ImageFormat *format, Error *error);

// The folder must exist. The pool may be NULL.
bool image_write(const Image *image, const ImageEncoding *encoding, const char *path, Pool *pool,
                 Error *error);
