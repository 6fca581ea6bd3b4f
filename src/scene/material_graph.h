// How a scene's mixed materials refer to each other.
#pragma once

#include "scene/scene.h"

// Reports loops, and mixtures of more materials than the limit.
void material_graph_check(const Scene *scene, Report *report);
