// Dense boxes of samples, on their way to becoming an octree.
#pragma once

#include "base/param.h"
#include "base/text.h"
#include "math/vec.h"

#include <stdint.h>

enum { VOLUME_MAX_SIDE = 4096, VOLUME_MAX_SAMPLES = 1 << 28 };

// x runs fastest, then y, then z. A sample stands for the value offset + sample * unit. Zero is empty.
// Whoever has one made frees its samples.
typedef struct Volume {
    int sides[3];
    uint16_t *samples;
    double offset, unit;
} Volume;

static inline size_t volume_count(const Volume *volume) {
    return (size_t)volume->sides[0] * (size_t)volume->sides[1] * (size_t)volume->sides[2];
}

static inline size_t volume_index(const Volume *volume, int x, int y, int z) {
    return ((size_t)z * (size_t)volume->sides[1] + (size_t)y) * (size_t)volume->sides[0] + (size_t)x;
}

// Loads a Text: the bytes of the file.
extern const FileKind RAW_FILE;
// Loads a Volume one sample deep from a picture, whose top is towards +Y.
extern const FileKind SLICE_FILE;
// Loads a Volume from the pictures that a name such as slice_%03d.png or slice_###.png matches.
extern const FileKind STACK_FILES;

typedef enum { SAMPLE_UINT8, SAMPLE_UINT16, SAMPLE_INT16 } SampleFormat;

typedef struct RawLayout {
    int sides[3];
    SampleFormat format;
    bool big_endian;
    size_t header;
} RawLayout;

// Sees that the sides are within the limits and that they account for the whole file.
bool volume_check_raw(const RawLayout *layout, size_t file_size, Error *error);
Volume volume_from_raw(const RawLayout *layout, const Text *file);

// Sees that a slice can join a stack of `count` like `first`.
bool volume_check_slice(const Volume *first, const Volume *slice, size_t count, Error *error);
// The first slice is at the front, towards +Z.
Volume volume_from_slices(const Volume *const *slices, size_t count);

// A lumpy ball with layers inside, of values from 0 to 1, for trying things out.
Volume volume_specimen(int side);
