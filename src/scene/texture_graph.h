// How a scene's textures refer to each other.
#pragma once

#include "scene/scene.h"
#include "shade/texture.h"

// The cost counts a texture's inputs, and theirs, as often as they are named.
enum { TEXTURE_MAX_DEPTH = 32, TEXTURE_MAX_COST = 1000 };

// Reports loops, nesting past the limits, and shared keys that don't suit a texture's type.
void texture_graph_check(const Scene *scene, Report *report);
