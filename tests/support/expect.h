// cmocka, with comparisons that fail on NaN.
#pragma once

#include "math/vec.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define TEST(name) static void name(void **state __attribute__((unused)))

#define expect_near(actual, expected, within)                                                                \
    expect_near_at(actual, expected, within, #actual, __FILE__, __LINE__)
#define expect_between(actual, low, high) expect_between_at(actual, low, high, #actual, __FILE__, __LINE__)
// The expected vector comes last, so that it may be a literal: expect_vec3(p, 1e-9, (Vec3){1, 2, 3})
#define expect_vec3(actual, within, ...)                                                                     \
    expect_vec3_at(actual, __VA_ARGS__, within, #actual, __FILE__, __LINE__)
#define expect_contains(text, part) expect_contains_at(text, part, __FILE__, __LINE__)

void expect_near_at(double actual, double expected, double within, const char *what, const char *file,
                    int line);
void expect_between_at(double actual, double low, double high, const char *what, const char *file, int line);
void expect_vec3_at(Vec3 actual, Vec3 expected, double within, const char *what, const char *file, int line);
void expect_contains_at(const char *text, const char *part, const char *file, int line);
