// Lays out a scene's entities as nodes: expands instances, resolves names, and orders parents first.
// Private to scene/.
#pragma once

#include "scene/scene.h"

// It also works on entities that were read with mistakes, to find the mistakes between them.
void hierarchy_build(Scene *scene, Report *report);
