// Eases turn the share of the time that has passed into the share of the way that is covered.
#pragma once

#include "base/param.h"

extern const ParamFamily EASE_FAMILY;

// Takes 0 to 0 and 1 to 1, and may overshoot in between. An absent ease is linear.
double ease_at(Variant ease, double share);

// The parameter at which a cubic Bézier curve from 0 to 1, with inner points from 0 to 1, reaches `x`.
double ease_solve_bezier(double first, double second, double x);
