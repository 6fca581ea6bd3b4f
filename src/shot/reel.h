// Frames that lie on disk, taken as one shot.
#pragma once

#include "shot/destination.h"
#include "shot/frames.h"

// Gives the frames of the list, or of the whole timeline for NULL, if each is there, whole, and from the same
// scene and settings as the newest file. Otherwise the error names those that are not.
bool reel_find(const Destination *destination, const char *list, Frames *frames, Error *error);
// Removes these frames, and then their folder if it is empty.
void reel_remove(const Destination *destination, const Frames *frames);
