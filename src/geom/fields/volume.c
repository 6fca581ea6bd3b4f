#include "geom/fields/volume.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/sequence.h"
#include "image/decode.h"
#include "math/noise.h"

#include <string.h>

static void *load_raw(const char *path, Error *error) {
    Text file = {0};
    if (file_read(path, (size_t)1 << 30, &file, error))
        return memory_copy(&file, 1, sizeof file);
    text_free(&file);
    return NULL;
}

static void release_raw(void *loaded) {
    text_free(loaded);
    free(loaded);
}

const FileKind RAW_FILE = {load_raw, release_raw};

static bool check_sides(size_t x, size_t y, size_t z, Error *error) {
    return (x <= VOLUME_MAX_SIDE && y <= VOLUME_MAX_SIDE && z <= VOLUME_MAX_SIDE &&
            x * y * z <= VOLUME_MAX_SAMPLES) ||
           error_input(error,
                       "the volume is %zux%zux%zu; keep each side within %d, and the samples within %d", x, y,
                       z, VOLUME_MAX_SIDE, VOLUME_MAX_SAMPLES);
}

bool volume_check_raw(const RawLayout *layout, size_t file_size, Error *error) {
    const size_t x = (size_t)layout->sides[0], y = (size_t)layout->sides[1], z = (size_t)layout->sides[2];
    if (!check_sides(x, y, z, error))
        return false;
    const size_t width = layout->format == SAMPLE_UINT8 ? 1 : 2,
                 expected = layout->header + x * y * z * width;
    return expected == file_size ||
           error_input(error,
                       "the file has %zu bytes, but %zux%zux%zu samples of %zu bits after a header of %zu "
                       "bytes make %zu; check \"dimensions\", \"format\" and \"header\"",
                       file_size, x, y, z, 8 * width, layout->header, expected);
}

Volume volume_from_raw(const RawLayout *layout, const Text *file) {
    const int bias = layout->format == SAMPLE_INT16 ? 0x8000 : 0, high = !layout->big_endian;
    Volume volume = {{layout->sides[0], layout->sides[1], layout->sides[2]}, .offset = -bias, .unit = 1};
    const size_t count = volume_count(&volume);
    const uint8_t *bytes = (const uint8_t *)file->bytes + layout->header;
    volume.samples = memory_aligned(count, sizeof *volume.samples);
    for (size_t i = 0; i < count; i++)
        volume.samples[i] = layout->format == SAMPLE_UINT8
                                ? bytes[i]
                                : (uint16_t)((bytes[2 * i + high] << 8 | bytes[2 * i + !high]) ^ bias);
    return volume;
}

// A slice remembers its depth in bits, since 8- and 16-bit values are on different scales.
typedef struct Slice {
    Volume volume; // first, so that the two types convert
    int bits;
} Slice;

static void *load_slice(const char *path, Error *error) {
    Picture picture;
    if (!picture_read(path, &picture, error))
        return NULL;
    if (picture.linear) {
        picture_free(&picture);
        error_format(error, ERROR_INPUT, "\"%s\" holds floating-point samples; convert it to a 16-bit PNG",
                     path);
        return NULL;
    }
    Slice slice = {{{picture.width, picture.height, 1}, .unit = 1}, picture.bits};
    const double white = (1 << picture.bits) - 1;
    slice.volume.samples = memory_resize(NULL, volume_count(&slice.volume), sizeof(uint16_t));
    for (int y = 0; y < picture.height; y++)
        for (int x = 0; x < picture.width; x++)
            slice.volume.samples[volume_index(&slice.volume, x, picture.height - 1 - y, 0)] =
                (uint16_t)floor(picture_level(&picture, x, y) * white + 0.5);
    picture_free(&picture);
    return memory_copy(&slice, 1, sizeof slice);
}

static void release_volume(void *loaded) {
    free(((Volume *)loaded)->samples);
    free(loaded);
}

const FileKind SLICE_FILE = {load_slice, release_volume};

bool volume_check_slice(const Volume *first, const Volume *slice, size_t count, Error *error) {
    const int first_bits = ((const Slice *)first)->bits, bits = ((const Slice *)slice)->bits;
    if (slice->sides[0] != first->sides[0] || slice->sides[1] != first->sides[1] || bits != first_bits)
        return error_input(
            error, "this slice is %dx%d at %d bits, but the first is %dx%d at %d; make them alike",
            slice->sides[0], slice->sides[1], bits, first->sides[0], first->sides[1], first_bits);
    return check_sides((size_t)first->sides[0], (size_t)first->sides[1], count, error);
}

static void place_slice(Volume *volume, const Volume *slice, size_t index, size_t count) {
    const size_t area = volume_count(slice);
    if (!volume->samples)
        *volume = (Volume){{slice->sides[0], slice->sides[1], (int)count},
                           memory_aligned(area * count, sizeof(uint16_t)),
                           .unit = 1};
    memcpy(volume->samples + (count - 1 - index) * area, slice->samples, area * sizeof(uint16_t));
}

Volume volume_from_slices(const Volume *const *slices, size_t count) {
    Volume volume = {0};
    for (size_t i = 0; i < count; i++)
        place_slice(&volume, slices[i], i, count);
    return volume;
}

static void *load_stack(const char *name, Error *error) {
    FileSequence files;
    bool sound = sequence_open(&files, name, error);
    const size_t count = sound ? (size_t)(files.last - files.first) + 1 : 0;
    Volume volume = {0};
    Slice first;
    Text path = {0};
    for (size_t i = 0; sound && i < count; i++) {
        Slice *slice = load_slice(sequence_path(&files, files.first + (long)i, &path), error);
        if (!slice) {
            sound = false;
            break;
        }
        if (i == 0)
            first = *slice;
        sound = volume_check_slice(&first.volume, &slice->volume, count, error);
        if (sound)
            place_slice(&volume, &slice->volume, i, count);
        else
            error_prefix(error, "\"%s\": ", path.bytes);
        release_volume(slice);
    }
    text_free(&path);
    sequence_free(&files);
    if (sound)
        return memory_copy(&volume, 1, sizeof volume);
    free(volume.samples);
    return NULL;
}

const FileKind STACK_FILES = {load_stack, release_volume};

static double specimen_value(Vec3 point) {
    const double radius = vec3_length(point);
    if (radius > 1.1)
        return 0;
    const Fractal lumps = {.seed = 3, .octaves = 2, .lacunarity = 2.3, .gain = 0.45};
    const double depth = 0.88 - radius - 0.25 * noise_fractal(&lumps, vec3_scale(point, 1.7));
    // The skin is at 0.5. Below it the value climbs to 1 at the core.
    return scalar_clamp(0.5 + depth * (depth > 0 ? 0.55 : 0.55 - 16 * depth), 0, 1);
}

Volume volume_specimen(int side) {
    Volume volume = {{side, side, side}, .unit = 1.0 / UINT16_MAX};
    uint16_t *next = volume.samples = memory_aligned(volume_count(&volume), sizeof *next);
    for (int z = 0; z < side; z++)
        for (int y = 0; y < side; y++)
            for (int x = 0; x < side; x++) {
                const Vec3 point = {2 * x + 1 - side, 2 * y + 1 - side, 2 * z + 1 - side};
                *next++ = (uint16_t)(specimen_value(vec3_scale(point, 1.0 / side)) * UINT16_MAX);
            }
    return volume;
}
