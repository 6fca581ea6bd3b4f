// Biovision BVH motion capture: a tree of joints, and one clip.
#pragma once

#include "import/model.h"

// Fills in an empty model, which must be freed in either case. The end site of "Head" is "Head_end".
bool mocap_parse(const Text *content, const char *path, Model *model, Error *error);
