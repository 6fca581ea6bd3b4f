// The pieces of a model's meshes, and the cutting of one into several.
#include "import/model.h"

#include <string.h>

void primitive_free(Primitive *primitive) {
    mesh_free(&primitive->mesh);
    free(primitive->influences);
    for (size_t i = 0; i < primitive->target_count; i++) {
        free(primitive->targets[i].positions);
        free(primitive->targets[i].normals);
    }
    free(primitive->targets);
    *primitive = (Primitive){0};
}

static void *gather(const void *items, size_t size, const uint32_t *places, size_t count) {
    char *gathered = items ? memory_resize(NULL, count, size) : NULL;
    for (size_t i = 0; items && i < count; i++)
        memcpy(gathered + i * size, (const char *)items + places[i] * size, size);
    return gathered;
}

Primitive primitive_gather(const Primitive *primitive, const uint32_t *vertices, size_t count) {
    const Mesh *mesh = &primitive->mesh;
    Primitive result = *primitive;
    result.mesh = (Mesh){.positions = gather(mesh->positions, sizeof(Float3), vertices, count),
                         .normals = gather(mesh->normals, sizeof(Float3), vertices, count),
                         .uvs = gather(mesh->uvs, sizeof(Float2), vertices, count),
                         .colors = gather(mesh->colors, sizeof(Float3), vertices, count),
                         .vertex_count = count};
    result.influences =
        gather(primitive->influences, primitive->per_vertex * sizeof(Influence), vertices, count);
    result.targets = memory_zeroed(result.target_count, sizeof(ModelTarget));
    for (size_t i = 0; i < result.target_count; i++)
        result.targets[i] =
            (ModelTarget){gather(primitive->targets[i].positions, sizeof(Float3), vertices, count),
                          gather(primitive->targets[i].normals, sizeof(Float3), vertices, count)};
    return result;
}

static int compare_indices(const void *a, const void *b) {
    return (*(const uint32_t *)a > *(const uint32_t *)b) - (*(const uint32_t *)a < *(const uint32_t *)b);
}

// Costs nothing for the vertices that are not used, which may be nearly all.
static uint32_t *compact_by_sorting(uint32_t *indices, size_t count, size_t *used) {
    uint32_t *old = memory_copy(indices, count, sizeof *old);
    qsort(old, count, sizeof *old, compare_indices);
    for (size_t i = 0; i < count; i++)
        if (!*used || old[i] != old[*used - 1])
            old[(*used)++] = old[i];
    for (size_t i = 0; i < count; i++)
        indices[i] =
            (uint32_t)((uint32_t *)bsearch(&indices[i], old, *used, sizeof *old, compare_indices) - old);
    return old;
}

uint32_t *indices_compact(uint32_t *indices, size_t count, size_t *used) {
    uint32_t low = UINT32_MAX, high = 0;
    for (size_t i = 0; i < count; i++) {
        low = indices[i] < low ? indices[i] : low;
        high = indices[i] > high ? indices[i] : high;
    }
    *used = 0;
    if (!count || (high - low) / 32 > count)
        return compact_by_sorting(indices, count, used);
    uint32_t *fresh = memory_zeroed((size_t)(high - low) + 1, sizeof *fresh);
    uint32_t *old = memory_resize(NULL, count, sizeof *old);
    for (size_t i = 0; i < count; i++)
        fresh[indices[i] - low] = 1;
    for (size_t i = 0; i <= high - low; i++) {
        if (fresh[i]) {
            fresh[i] = (uint32_t)*used;
            old[(*used)++] = low + (uint32_t)i;
        }
    }
    for (size_t i = 0; i < count; i++)
        indices[i] = fresh[indices[i] - low];
    free(fresh);
    return old;
}
