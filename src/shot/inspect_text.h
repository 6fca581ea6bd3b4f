// The JSON of `inspect`. These append `lead`, such as `, "mass": `, and then the value.
#pragma once

#include "base/text.h"
#include "math/vec.h"

void inspect_add_number(Text *text, const char *lead, double number);
void inspect_add_numbers(Text *text, const char *lead, const double *numbers, size_t count);
void inspect_add_vector(Text *text, const char *lead, Vec3 vector);
void inspect_add_vectors(Text *text, const char *lead, const Vec3 *vectors, size_t count);
// Adds `, "bounds": ` and the two corners, or null.
void inspect_add_bounds(Text *text, Bounds bounds);
