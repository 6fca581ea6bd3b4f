// OpenEXR files in scan lines, with ZIP compression. Private to image/.
#pragma once

#include "base/text.h"
#include "image/encode.h"

bool encode_exr(const Image *image, const ImageEncoding *encoding, Pool *pool, Text *file, Error *error);
