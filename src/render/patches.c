#include "render/patches.h"

#include "geom/tessellate.h"

static const double USUAL_PATCHES = 6000;
static const double TOLERANCE = 0.002; // of a curved shape's size
static const double FAR_GROWTH = 0.25; // of a patch, with its distance from all that has an end

typedef struct Divider {
    Patches *patches;
    Bounds bounded;
    double size;
    int32_t instance;
} Divider;

// It depends on the edge alone, so the patches on its two sides agree.
static double oversize(const Divider *divider, Vec3 a, Vec3 b) {
    const Vec3 middle = vec3_scale(vec3_add(a, b), 0.5);
    const Vec3 outside =
        vec3_max(vec3_max(vec3_sub(divider->bounded.min, middle), vec3_sub(middle, divider->bounded.max)),
                 vec3_all(0));
    return vec3_distance(a, b) / (divider->size + FAR_GROWTH * vec3_length(outside));
}

// Halves the longest edge until none is too long.
static bool divide(const Divider *divider, Vec3 a, Vec3 b, Vec3 c) {
    const double ab = oversize(divider, a, b), bc = oversize(divider, b, c), ca = oversize(divider, c, a);
    if (bc > 1 && bc > ab && bc >= ca)
        return divide(divider, b, c, a);
    if (ca > 1 && ca > ab)
        return divide(divider, c, a, b);
    const Vec3 middle = vec3_scale(vec3_add(a, b), 0.5);
    if (ab > 1)
        return divide(divider, a, middle, c) && divide(divider, middle, b, c);
    Patches *patches = divider->patches;
    ARRAY_PUSH(patches->corners, vec3_to_float(a));
    ARRAY_PUSH(patches->corners, vec3_to_float(b));
    ARRAY_PUSH(patches->corners, vec3_to_float(c));
    ARRAY_PUSH(patches->instances, divider->instance);
    return patches->instances.count <= PATCHES_MOST;
}

static bool takes_part(const Snapshot *snapshot, size_t instance) {
    const Material *material =
        &snapshot->materials.list.items[snapshot->appearances.items[instance].material];
    const bool clear = material->kind == MATERIAL_glass || material->kind == MATERIAL_water ||
                       material->traits & TRAIT_UNBENDING;
    return !clear &&
           !(snapshot->world.instances.items[instance].flags & (HIDDEN_FROM_SHADOWS | INSTANCE_LAMP));
}

static bool add_instance(Divider *divider, const Snapshot *snapshot) {
    const Instance *instance = &snapshot->world.instances.items[divider->instance];
    const Geometry *geometry = snapshot->appearances.items[divider->instance].geometry;
    const Affine place = affine_from_float(&instance->world_from_local);
    const bool flat = geometry->kind == GEOMETRY_MESH || geometry->kind == GEOMETRY_PLANE;
    const double tolerance =
        TOLERANCE * (instance->part->endless ? 1 : vec3_largest(bounds_size(instance->part->bounds)));
    divider->patches->gaps[divider->instance] =
        flat
            ? 0
            : (float)(2 * tolerance *
                      vec3_largest((Vec3){vec3_length(place.x), vec3_length(place.y), vec3_length(place.z)}));
    Mesh mesh = geometry_tessellate(geometry, tolerance);
    bool fits = true;
    for (size_t i = 0; fits && i < mesh.triangle_count; i++)
        if (vec3_length(mesh_face_vector(&mesh, i)) > 0)
            fits = divide(divider, affine_point(&place, mesh_corner(&mesh, i, 0)),
                          affine_point(&place, mesh_corner(&mesh, i, 1)),
                          affine_point(&place, mesh_corner(&mesh, i, 2)));
    mesh_free(&mesh);
    return fits;
}

bool patches_build(Patches *patches, const Snapshot *snapshot, double size, Pool *pool, Error *error) {
    const World *world = &snapshot->world;
    Divider divider = {patches, bounds_empty()};
    for (size_t i = 0; i < world->instances.count; i++)
        divider.bounded =
            bounds_union(divider.bounded, world_instance_bounds(world, &world->instances.items[i]));
    if (bounds_is_empty(divider.bounded))
        divider.bounded = bounds_around(vec3_all(0), vec3_all(1));
    // A patch has about a sixth of the area of a square of its longest edge.
    const Vec3 box = bounds_size(divider.bounded);
    divider.size =
        isnan(size)
            ? scalar_max(sqrt(6 * 2 * (box.x * box.y + box.y * box.z + box.z * box.x) / USUAL_PATCHES),
                         1e-3 * vec3_largest(box))
            : size;

    patches->gaps = memory_zeroed(world->instances.count, sizeof *patches->gaps);
    for (; divider.instance < (int32_t)world->instances.count; divider.instance++)
        if (takes_part(snapshot, (size_t)divider.instance) && !add_instance(&divider, snapshot))
            return error_input(error,
                               "radiosity would need more than the limit of %d patches; raise "
                               "\"patch_size\", simplify the scene or use the path tracer",
                               PATCHES_MOST);

    patches->indices = memory_zeroed(patches->corners.count, sizeof *patches->indices);
    for (size_t i = 0; i < patches->corners.count; i++)
        patches->indices[i] = (uint32_t)i;
    const Affine identity = affine_identity();
    patches->part =
        part_of_triangles(patches->corners.items, patches->indices, patches->instances.count, pool);
    ARRAY_PUSH(patches->world.instances, (Instance){affine_to_float(&identity), &patches->part});
    world_build(&patches->world, ACCELERATOR_BVH, pool);
    return true;
}

void patches_free(Patches *patches) {
    free(patches->corners.items);
    free(patches->instances.items);
    free(patches->gaps);
    free(patches->indices);
    part_free(&patches->part);
    world_free(&patches->world);
    *patches = (Patches){0};
}
