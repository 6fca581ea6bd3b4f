// The scene format as a JSON Schema (draft 7), for completion and hints in editors.
#pragma once

#include "base/text.h"

void schema_write(Text *text);
