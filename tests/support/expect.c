#include "expect.h"

#include <string.h>

void expect_near_at(double actual, double expected, double within, const char *what, const char *file,
                    int line) {
    if (fabs(actual - expected) <= within)
        return;
    print_error("%s is %.17g, not %.17g within %g\n", what, actual, expected, within);
    _fail(file, line);
}

void expect_between_at(double actual, double low, double high, const char *what, const char *file, int line) {
    if (actual >= low && actual <= high)
        return;
    print_error("%s is %.17g, not between %g and %g\n", what, actual, low, high);
    _fail(file, line);
}

void expect_vec3_at(Vec3 actual, Vec3 expected, double within, const char *what, const char *file, int line) {
    for (int axis = 0; axis < 3; axis++)
        expect_near_at(vec3_axis(actual, axis), vec3_axis(expected, axis), within, what, file, line);
}

void expect_contains_at(const char *text, const char *part, const char *file, int line) {
    if (strstr(text, part))
        return;
    print_error("expected to find\n  %s\nin\n  %s\n", part, text);
    _fail(file, line);
}
