// Typed data. Any type of component is taken anywhere, which covers KHR_mesh_quantization.
#include "import/gltf/document.h"

#include "base/bytes.h"
#include "base/param.h"

#include <string.h>

enum { INT8 = 5120, UINT8, INT16, UINT16, UINT32 = 5125, FLOAT32 };

static size_t component_size(int component) {
    return component <= UINT8 ? 1 : component <= UINT16 ? 2 : 4;
}

static int read_component(Gltf *gltf, const cJSON *object) {
    const size_t code =
        gltf_size(gltf, gltf_require(gltf, object, "componentType"), "componentType", FLOAT32);
    if ((code >= INT8 && code <= UINT16) || code == UINT32 || code == FLOAT32)
        return (int)code;
    gltf_fail(gltf, object, "componentType", "unknown type %zu; glTF has 5120 to 5123, 5125 and 5126", code);
    return FLOAT32;
}

static inline uint32_t load_unsigned(const uint8_t *at, size_t size) {
    if (size == 4)
        return bytes_little_32(at);
    return size == 2 ? bytes_little_16(at) : at[0];
}

static inline float load_number(const uint8_t *at, int component, bool normalized) {
    if (component == FLOAT32)
        return bytes_as_float(bytes_little_32(at));
    const uint32_t bits = load_unsigned(at, component_size(component));
    static const float LARGEST[] = {127, 255, 32767, 65535, 0, 4294967295.0F};
    const float number = component == INT8    ? (float)(int8_t)bits
                         : component == INT16 ? (float)(int16_t)bits
                                              : (float)bits;
    return normalized ? fmaxf(number / LARGEST[component - INT8], -1) : number;
}

// Points the accessor at the view that `object` refers to. Sparse data is always packed.
static void locate(Gltf *gltf, const cJSON *object, Accessor *accessor, bool packed) {
    enum { LONGEST_STRIDE = 252 };
    const Bytes view = gltf_view(gltf, object);
    const cJSON *layout = packed ? NULL : gltf_follow(gltf, object, "bufferView", GLTF_VIEWS);
    const size_t size = component_size(accessor->component) * (size_t)accessor->width;
    const size_t offset = gltf_size(gltf, object, "byteOffset", 0),
                 given = gltf_size(gltf, layout, "byteStride", 0);
    accessor->stride = given ? given : size;
    if (accessor->stride < size || accessor->stride > LONGEST_STRIDE)
        gltf_fail(gltf, layout, "byteStride", "is %zu, but must be from %zu to %d", given, size,
                  LONGEST_STRIDE);
    else if (accessor->count && offset + (accessor->count - 1) * accessor->stride + size > view.length)
        gltf_fail(gltf, object, NULL,
                  "its %zu elements need %zu bytes, but its view has %zu; the file is damaged",
                  accessor->count, offset + (accessor->count - 1) * accessor->stride + size, view.length);
    accessor->start = gltf->failed || !accessor->count ? NULL : view.start + offset;
}

// Replaces the accessor's data with a packed copy that has the sparse elements in place.
static void apply_sparse(Gltf *gltf, const cJSON *sparse, Accessor *accessor) {
    const size_t count = gltf_size(gltf, gltf_require(gltf, sparse, "count"), "count", 0);
    const size_t size = component_size(accessor->component) * (size_t)accessor->width;
    const cJSON *places_json = gltf_object(gltf, gltf_require(gltf, sparse, "indices"), "indices");
    Accessor places = {places_json, .count = count, .width = 1,
                       .component = read_component(gltf, places_json)};
    Accessor values = {.count = count, .width = accessor->width, .component = accessor->component};
    locate(gltf, places_json, &places, true);
    locate(gltf, gltf_object(gltf, gltf_require(gltf, sparse, "values"), "values"), &values, true);
    uint32_t *indices = gltf_indices(gltf, &places, accessor->count);
    if (indices && gltf_spend(gltf, accessor->json, accessor->count, size)) {
        uint8_t *dense = arena_alloc(&gltf->scratch, accessor->count, size);
        for (size_t i = 0; accessor->start && i < accessor->count; i++)
            memcpy(dense + i * size, accessor->start + i * accessor->stride, size);
        for (size_t i = 0; values.start && i < count; i++)
            memcpy(dense + indices[i] * size, values.start + i * size, size);
        accessor->start = dense;
        accessor->stride = size;
    }
    free(indices);
}

Accessor gltf_accessor(Gltf *gltf, const cJSON *object, const char *key, int least, int most) {
    static const char *const TYPES[] = {"SCALAR", "VEC2", "VEC3", "VEC4", "MAT2", "MAT3", "MAT4", NULL};
    static const int WIDTHS[] = {1, 2, 3, 4, 0, 0, 16}; // nothing in glTF uses the smaller matrices
    static const uint8_t ZEROS[16 * sizeof(float)];
    const cJSON *json = gltf_follow(gltf, object, key, GLTF_ACCESSORS);
    if (!json)
        return (Accessor){0};
    const int type = gltf_choice(gltf, gltf_require(gltf, json, "type"), "type", TYPES);
    Accessor accessor = {json,
                         ZEROS,
                         gltf_size(gltf, gltf_require(gltf, json, "count"), "count", 0),
                         .width = WIDTHS[type],
                         .component = read_component(gltf, json),
                         .normalized = gltf_bool(gltf, json, "normalized")};
    if (accessor.width < least || accessor.width > most)
        gltf_fail(gltf, object, key,
                  "refers to an accessor of type %s, but needs %d number%s in each element", TYPES[type],
                  least, least == 1 ? "" : "s");
    if (accessor.count > MESH_MAX_VERTICES)
        gltf_fail(gltf, json, "count", "is %zu, past the limit of %d; is the file damaged?", accessor.count,
                  MESH_MAX_VERTICES);
    if (gltf_member(json, "bufferView"))
        locate(gltf, json, &accessor, false);
    const cJSON *sparse = gltf_object(gltf, json, "sparse");
    if (sparse)
        apply_sparse(gltf, sparse, &accessor);
    return gltf->failed ? (Accessor){0} : accessor;
}

float *gltf_floats(Gltf *gltf, const Accessor *accessor, const uint32_t *places, size_t count, int width,
                   bool forgiving) {
    if (!accessor->count || !gltf_spend(gltf, accessor->json, count, (size_t)width * sizeof(float)))
        return NULL;
    float *numbers = memory_resize(NULL, count, (size_t)width * sizeof(float)), *next = numbers;
    const size_t size = component_size(accessor->component);
    for (size_t i = 0; i < count; i++) {
        const size_t element = places ? places[i] : i;
        const uint8_t *at = accessor->start + element * accessor->stride;
        for (int k = 0; k < width; k++, at += size) {
            const float number = load_number(at, accessor->component, accessor->normalized);
            const bool sound = fabsf(number) <= (float)PARAM_LARGEST;
            *next++ = sound ? number : 0;
            if (sound || forgiving)
                continue;
            gltf_fail(gltf, accessor->json, NULL,
                      "element %zu holds %g, but must be finite and at most %g in size", element, number,
                      PARAM_LARGEST);
            free(numbers);
            return NULL;
        }
    }
    return numbers;
}

uint32_t *gltf_indices(Gltf *gltf, const Accessor *accessor, size_t limit) {
    if (accessor->component == FLOAT32)
        gltf_fail(gltf, accessor->json, "componentType", "indices must be unsigned integers");
    if (!gltf_spend(gltf, accessor->json, accessor->count, sizeof(uint32_t)))
        return NULL;
    uint32_t *indices = memory_resize(NULL, accessor->count, sizeof *indices);
    const size_t size = component_size(accessor->component);
    for (size_t i = 0; i < accessor->count; i++) {
        indices[i] = load_unsigned(accessor->start + i * accessor->stride, size);
        if (indices[i] < limit)
            continue;
        gltf_fail(gltf, accessor->json, NULL,
                  "element %zu is the index %u, which is out of range; there are %zu, counted from 0", i,
                  indices[i], limit);
        free(indices);
        return NULL;
    }
    return indices;
}
