// One picture that shows a shot at a glance: small, numbered frames in rows.
#pragma once

#include "shot/destination.h"
#include "shot/frames.h"

enum { CONTACT_SHEET_MOST_FRAMES = 24 };

// Finds what would stop it from being written.
bool contact_sheet_prepare(const char *path, Error *error);
// Reads the frames from their files. Of more than it holds, it takes an even spread.
bool contact_sheet_write(const char *path, const Destination *destination, const Frames *frames,
                         Error *error);
