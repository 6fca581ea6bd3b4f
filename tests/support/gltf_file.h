// Writes small glTF files into the scratch folder. Accessors collect until the next file is written.
#pragma once

#include "base/error.h"

#include <stddef.h>

// Returns the index of a new accessor, with a view of its own. `more` is further members, each after a comma.
int gltf_file_accessor(const char *type, int component, size_t count, const void *bytes, size_t length,
                       const char *more);

#define GLTF_DATA(Type, component, type, width, more, ...)                                                   \
    gltf_file_accessor(type, component, sizeof((Type[]){__VA_ARGS__}) / sizeof(Type) / (width),              \
                       (Type[]){__VA_ARGS__}, sizeof((Type[]){__VA_ARGS__}), more)
#define GLTF_SCALARS(...) GLTF_DATA(float, 5126, "SCALAR", 1, "", __VA_ARGS__)
#define GLTF_VEC2S(...) GLTF_DATA(float, 5126, "VEC2", 2, "", __VA_ARGS__)
#define GLTF_VEC3S(...) GLTF_DATA(float, 5126, "VEC3", 3, "", __VA_ARGS__)
#define GLTF_VEC4S(...) GLTF_DATA(float, 5126, "VEC4", 4, "", __VA_ARGS__)
#define GLTF_TRIANGLE GLTF_VEC3S(0, 0, 0, 1, 0, 0, 0, 1, 0)

// Writes "m.gltf" and its buffer "m data.bin". The format gives the other members, with ' for ".
void gltf_file_write(const char *format, ...) PRINTF_LIKE(1);
