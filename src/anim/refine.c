// Whether and where an edge is split depends on its two ends alone, so the triangles on both sides agree,
// even if they share no vertices.
#include "anim/refine.h"

#include "anim/sheet.h"
#include "base/hash.h"

// A point along an edge that has been split.
typedef struct Stop {
    uint32_t vertex;
    float share;
} Stop;

typedef ARRAY(Stop) Stops;

typedef struct Refiner {
    Refinement *out;
    size_t old_count;
    double limit_squared;
    ARRAY(Float3) positions;
    uint32_t *slots; // a hash table of the new vertices by their ends; 0 is free
    size_t slot_count;
    Stops left, right;
} Refiner;

static Float3 halfway(Float3 a, Float3 b) {
    return (Float3){(a.x + b.x) / 2, (a.y + b.y) / 2, (a.z + b.z) / 2};
}

static double length_squared(const Float3 *positions, uint32_t a, uint32_t b) {
    const Vec3 edge = vec3_sub(vec3_from_float(positions[a]), vec3_from_float(positions[b]));
    return vec3_dot(edge, edge);
}

static uint32_t *find_slot(const Refiner *refiner, Split split) {
    size_t slot = hash_mix((uint64_t)split.ends[0] << 32 | split.ends[1]) & (refiner->slot_count - 1);
    while (refiner->slots[slot] &&
           memcmp(&refiner->out->splits.items[refiner->slots[slot] - refiner->old_count], &split,
                  sizeof split) != 0)
        slot = (slot + 1) & (refiner->slot_count - 1);
    return &refiner->slots[slot];
}

static uint32_t midpoint(Refiner *refiner, uint32_t a, uint32_t b) {
    const size_t count = refiner->out->splits.count;
    if (2 * count >= refiner->slot_count) {
        free(refiner->slots);
        refiner->slot_count = count ? 4 * refiner->slot_count : 1024;
        refiner->slots = memory_zeroed(refiner->slot_count, sizeof(uint32_t));
        for (size_t i = 0; i < count; i++)
            *find_slot(refiner, refiner->out->splits.items[i]) = (uint32_t)(refiner->old_count + i);
    }
    const Split split = {{a < b ? a : b, a < b ? b : a}};
    uint32_t *slot = find_slot(refiner, split);
    if (!*slot) {
        const Float3 middle = halfway(refiner->positions.items[a], refiner->positions.items[b]);
        *slot = (uint32_t)refiner->positions.count;
        ARRAY_PUSH(refiner->positions, middle);
        ARRAY_PUSH(refiner->out->splits, split);
    }
    return *slot;
}

// Lists the stops after `from`, up to and with `to`.
static void list_stops(Refiner *refiner, Stop from, Stop to, Stops *stops) {
    if (length_squared(refiner->positions.items, from.vertex, to.vertex) <= refiner->limit_squared) {
        ARRAY_PUSH(*stops, to);
        return;
    }
    const Stop middle = {midpoint(refiner, from.vertex, to.vertex), (from.share + to.share) / 2};
    list_stops(refiner, from, middle, stops);
    list_stops(refiner, middle, to, stops);
}

// A long thin triangle becomes a strip. Halving it again and again would triple the count with each halving.
static void add_strip(Refiner *refiner, uint32_t apex, uint32_t left_end, uint32_t right_end) {
    refiner->left.count = refiner->right.count = 0;
    list_stops(refiner, (Stop){apex, 0}, (Stop){left_end, 1}, &refiner->left);
    list_stops(refiner, (Stop){apex, 0}, (Stop){right_end, 1}, &refiner->right);
    const Stop *left = refiner->left.items, *right = refiner->right.items;
    ARRAY_PUSH(refiner->out->triangles, (Triangle){{apex, left->vertex, right->vertex}});
    while (left->share < 1 || right->share < 1) {
        const bool on_left = right->share == 1 || (left->share < 1 && left[1].share <= right[1].share);
        ARRAY_PUSH(refiner->out->triangles,
                   (Triangle){{left->vertex, (on_left ? left : right)[1].vertex, right->vertex}});
        on_left ? left++ : right++;
    }
}

static void add_triangle(Refiner *refiner, Triangle triangle) {
    const uint32_t *corners = triangle.corners;
    double lengths[3]; // of the edge that faces each corner
    int long_edges = 0, longest = 0, shortest = 0;
    for (int k = 0; k < 3; k++) {
        lengths[k] = length_squared(refiner->positions.items, corners[(k + 1) % 3], corners[(k + 2) % 3]);
        long_edges += lengths[k] > refiner->limit_squared;
        longest = lengths[k] > lengths[longest] ? k : longest;
        shortest = lengths[k] < lengths[shortest] ? k : shortest;
    }
    if (long_edges == 0) {
        ARRAY_PUSH(refiner->out->triangles, triangle);
    } else if (long_edges == 2) {
        add_strip(refiner, corners[shortest], corners[(shortest + 1) % 3], corners[(shortest + 2) % 3]);
    } else if (refiner->out->triangles.count <= REFINE_MAX_TRIANGLES) {
        const uint32_t apex = corners[longest], a = corners[(longest + 1) % 3],
                       b = corners[(longest + 2) % 3];
        const uint32_t middle = midpoint(refiner, a, b);
        add_triangle(refiner, (Triangle){{apex, a, middle}});
        add_triangle(refiner, (Triangle){{apex, middle, b}});
    }
}

double refine_longest_edge(const Mesh *mesh) {
    double longest = 0;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const uint32_t *corners = mesh->triangles[i].corners;
        for (int k = 0; k < 3; k++)
            longest = scalar_max(longest, length_squared(mesh->positions, corners[k], corners[(k + 1) % 3]));
    }
    return sqrt(longest);
}

bool refine_plan(const Mesh *mesh, double limit, Refinement *refinement, Error *error) {
    *refinement = (Refinement){0};
    // Floats must be able to tell the middle of an edge from its ends.
    limit = scalar_max(limit, 1e-30);
    for (size_t i = 0; i < mesh->vertex_count; i++)
        limit = scalar_max(limit, 1e-6 * vec3_largest(vec3_abs(vec3_from_float(mesh->positions[i]))));
    if (!(refine_longest_edge(mesh) > limit))
        return true;
    const bool hopeless = 2 * mesh_area(mesh) / (limit * limit) > REFINE_MAX_TRIANGLES;
    Refiner refiner = {refinement, mesh->vertex_count, limit * limit};
    refiner.positions.items = memory_copy(mesh->positions, mesh->vertex_count, sizeof(Float3));
    refiner.positions.count = refiner.positions.capacity = mesh->vertex_count;
    for (size_t i = 0;
         !hopeless && i < mesh->triangle_count && refinement->triangles.count <= REFINE_MAX_TRIANGLES; i++)
        add_triangle(&refiner, mesh->triangles[i]);
    free(refiner.positions.items);
    free(refiner.slots);
    free(refiner.left.items);
    free(refiner.right.items);
    if (!hopeless && refinement->triangles.count <= REFINE_MAX_TRIANGLES)
        return true;
    refine_free(refinement);
    return error_input(error,
                       "splitting its edges takes it past the limit of %d triangles; lower \"resolution\"",
                       REFINE_MAX_TRIANGLES);
}

void refine_free(Refinement *refinement) {
    free(refinement->splits.items);
    free(refinement->triangles.items);
    *refinement = (Refinement){0};
}

void refine_spread(const Refinement *refinement, Float3 *values, size_t count, bool unit_length) {
    if (!values)
        return;
    const Split *splits = refinement->splits.items;
    for (size_t i = 0; i < refinement->splits.count; i++)
        values[count + i] = halfway(values[splits[i].ends[0]], values[splits[i].ends[1]]);
    for (size_t i = 0; unit_length && i < refinement->splits.count; i++) {
        const Vec3 mean = vec3_from_float(values[count + i]);
        values[count + i] = values[splits[i].ends[0]];
        set_normal(&values[count + i], mean);
    }
}

static void *with_room(const void *items, size_t count, size_t total, size_t size) {
    return items ? memcpy(memory_resize(NULL, total, size), items, count * size) : NULL;
}

Mesh refine_mesh(const Refinement *refinement, const Mesh *mesh) {
    if (!refinement->splits.count)
        return mesh_copy(mesh);
    const size_t count = mesh->vertex_count, total = count + refinement->splits.count;
    Mesh fine = {.positions = with_room(mesh->positions, count, total, sizeof(Float3)),
                 .normals = with_room(mesh->normals, count, total, sizeof(Float3)),
                 .uvs = with_room(mesh->uvs, count, total, sizeof(Float2)),
                 .colors = with_room(mesh->colors, count, total, sizeof(Float3)),
                 .vertex_count = total,
                 .source_count = mesh->source_count ? mesh->source_count : count,
                 .triangles =
                     memory_copy(refinement->triangles.items, refinement->triangles.count, sizeof(Triangle)),
                 .triangle_count = refinement->triangles.count};
    refine_spread(refinement, fine.positions, count, false);
    refine_spread(refinement, fine.normals, count, true);
    refine_spread(refinement, fine.colors, count, false);
    for (size_t i = 0; fine.uvs && i < refinement->splits.count; i++) {
        const Float2 a = fine.uvs[refinement->splits.items[i].ends[0]],
                     b = fine.uvs[refinement->splits.items[i].ends[1]];
        fine.uvs[count + i] = (Float2){(a.x + b.x) / 2, (a.y + b.y) / 2};
    }
    return fine;
}
