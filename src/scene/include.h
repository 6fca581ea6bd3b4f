// Merges the files that a scene names in "include" into its JSON. Each node keeps the place that it came
// from, so mistakes and relative paths go by the right file. Private to scene/.
#pragma once

#include "scene/report.h"

// `path` is that of the document's root.
bool include_files(Document *document, const char *path, Report *report);
