// Reads OpenEXR files: the display window of the first part, at its finest level.
#pragma once

#include "image/decode_formats.h"

// Passes the compressions that OpenEXRCore 3.1 cannot read to convert_picture.
Decoder decode_exr;
// Refuses them instead.
Decoder decode_plain_exr;
