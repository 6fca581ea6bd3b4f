// STL, as text or binary. Corners at the same place become one vertex; the normals are passed over.
#pragma once

#include "import/reading.h"

PolygonParser stl_parse;
