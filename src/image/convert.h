// Reads the pictures that we cannot decode by having OpenImageIO's oiiotool turn them into plain EXR files.
#pragma once

#include "image/decode_formats.h"

// The extension hints at the format, and may be empty. Messages start with "it is `what`".
bool convert_picture(Encoded file, const char *extension, const char *what, Picture *picture, Error *error);
