// Tells when only the camera has moved.
#pragma once

#include "shot/capture.h"

// Is the same for two frames of one capture if their objects, materials, textures and lights are. Never 0.
uint64_t contents_hash(const Capture *capture, const Stage *stage, int frame);
