// Builds a million triangles, and a million segments of hair, and traces the same rays through them with our
// trees and with Embree, on one thread.
#include "accel/curves.h"
#include "accel/trace.h"
#include "math/random.h"
#include "workload.h"

#include <stdio.h>
#include <string.h>
#include <sys/resource.h>

#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif

enum { WIDTH = 1024, HEIGHT = 768, TILE = 16, ROUNDS = 5, PACKET = 16, STRETCH = 16 * BATCH_SIZE };

typedef struct Ray {
    Float3 origin, direction;
    float reach;
} Ray;

typedef ARRAY(Ray) RayList;

typedef struct Ours {
    Part part;
    World world;
    Tracer *tracer;
    Rays *rays;
    Hits *hits;
} Ours;

// What a ray met: a distance, 1 for a blocked shadow ray, or 0 for nothing.
typedef struct Outcome {
    float distance;
    int32_t primitive;
} Outcome;

static void build_ours(Ours *ours, const Part *subject, Accelerator accelerator) {
    part_free(&ours->part);
    ours->part = *subject;
    part_build(&ours->part, accelerator, NULL);
    Affine identity = affine_identity();
    ours->world.instances.count = 0;
    ARRAY_PUSH(ours->world.instances,
               (Instance){.world_from_local = affine_to_float(&identity), .part = &ours->part});
    world_build(&ours->world, accelerator, NULL);
}

static RTCScene build_embree(RTCDevice device, const Part *subject) {
    const bool flat = subject->kind == PART_TRIANGLES;
    RTCScene scene = rtcNewScene(device);
    RTCGeometry geometry =
        rtcNewGeometry(device, flat ? RTC_GEOMETRY_TYPE_TRIANGLE : RTC_GEOMETRY_TYPE_ROUND_LINEAR_CURVE);
    const size_t words = flat ? 3 : 4;
    float *vertices = rtcSetNewGeometryBuffer(geometry, RTC_BUFFER_TYPE_VERTEX, 0,
                                              flat ? RTC_FORMAT_FLOAT3 : RTC_FORMAT_FLOAT4,
                                              words * sizeof(float), subject->set_size);
    for (size_t i = 0; i < subject->set_size; i++) {
        memcpy(vertices + words * i, &subject->positions[i], sizeof(Float3));
        if (!flat)
            vertices[words * i + 3] = subject->radius;
    }
    rtcSetSharedGeometryBuffer(geometry, RTC_BUFFER_TYPE_INDEX, 0, flat ? RTC_FORMAT_UINT3 : RTC_FORMAT_UINT,
                               subject->corners, 0, (flat ? 3 : 1) * sizeof(uint32_t), subject->count);
    rtcCommitGeometry(geometry);
    rtcAttachGeometry(scene, geometry);
    rtcReleaseGeometry(geometry);
    rtcCommitScene(scene);
    return scene;
}

static void trace_ours(const Ours *ours, const RayList *list, bool any, Outcome *outcomes) {
    Rays *rays = ours->rays;
    for (size_t first = 0; first < list->count; first += BATCH_SIZE) {
        rays->count = list->count - first < BATCH_SIZE ? list->count - first : BATCH_SIZE;
        for (size_t i = 0; i < rays->count; i++) {
            const Ray *ray = &list->items[first + i];
            column_set(&rays->origin, i, ray->origin);
            column_set(&rays->direction, i, ray->direction);
            rays->reach[i] = ray->reach;
            rays->from_instance[i] = NO_HIT;
        }
        (any ? trace_any : trace_closest)(ours->tracer, &ours->world, rays, ours->hits);
        for (size_t i = 0; i < rays->count; i++) {
            float distance = any ? 1 : ours->hits->distance[i];
            outcomes[first + i] =
                (Outcome){ours->hits->instance[i] == NO_HIT ? 0 : distance, ours->hits->primitive[i]};
        }
    }
}

#if RTC_VERSION_MAJOR >= 4
#define EMBREE_QUERY(scene, query) scene, query, NULL
#else
#define EMBREE_QUERY(scene, query)                                                                           \
    scene, &(struct RTCIntersectContext){.instID = {RTC_INVALID_GEOMETRY_ID}}, query
#endif

static void trace_embree_singly(RTCScene scene, const RayList *list, bool any, Outcome *outcomes) {
    for (size_t i = 0; i < list->count; i++) {
        const Ray *ray = &list->items[i];
        struct RTCRayHit query = {.ray = {.org_x = ray->origin.x,
                                          .org_y = ray->origin.y,
                                          .org_z = ray->origin.z,
                                          .dir_x = ray->direction.x,
                                          .dir_y = ray->direction.y,
                                          .dir_z = ray->direction.z,
                                          .tfar = ray->reach,
                                          .mask = ~0U},
                                  .hit = {.geomID = RTC_INVALID_GEOMETRY_ID}};
        if (any)
            rtcOccluded1(EMBREE_QUERY(scene, &query.ray));
        else
            rtcIntersect1(EMBREE_QUERY(scene, &query));
        outcomes[i].distance = query.ray.tfar == ray->reach ? 0 : any ? 1 : query.ray.tfar;
    }
}

static void trace_embree_packets(RTCScene scene, const RayList *list, bool any, Outcome *outcomes) {
    for (size_t first = 0; first < list->count; first += PACKET) {
        alignas(64) int valid[PACKET] = {0};
        struct RTCRayHit16 query = {0};
        size_t count = list->count - first < PACKET ? list->count - first : PACKET;
        for (size_t i = 0; i < count; i++) {
            const Ray *ray = &list->items[first + i];
            valid[i] = -1;
            query.ray.org_x[i] = ray->origin.x, query.ray.org_y[i] = ray->origin.y,
            query.ray.org_z[i] = ray->origin.z;
            query.ray.dir_x[i] = ray->direction.x, query.ray.dir_y[i] = ray->direction.y,
            query.ray.dir_z[i] = ray->direction.z;
            query.ray.tfar[i] = ray->reach;
            query.ray.mask[i] = ~0U;
            query.hit.geomID[i] = RTC_INVALID_GEOMETRY_ID;
        }
        if (any)
            rtcOccluded16(valid, EMBREE_QUERY(scene, &query.ray));
        else
            rtcIntersect16(valid, EMBREE_QUERY(scene, &query));
        for (size_t i = 0; i < count; i++)
            outcomes[first + i].distance = query.ray.tfar[i] == list->items[first + i].reach ? 0
                                           : any                                             ? 1
                                                 : query.ray.tfar[i];
    }
}

static RayList camera_rays(void) {
    const Vec3 eye = {0, 5, 6}, forward = vec3_normalize(vec3_scale(eye, -1));
    const Vec3 right = {1, 0, 0}, up = vec3_cross(right, forward);
    RayList list = {0};
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        int tile = i / (TILE * TILE), x = tile % (WIDTH / TILE) * TILE + i % TILE,
            y = tile / (WIDTH / TILE) * TILE + i / TILE % TILE;
        Vec3 direction = vec3_add_scaled(forward, right, 0.7 * (x - WIDTH / 2.0) / HEIGHT);
        direction = vec3_add_scaled(direction, up, 0.7 * (y - HEIGHT / 2.0) / HEIGHT);
        ARRAY_PUSH(list, (Ray){vec3_to_float(eye), vec3_to_float(vec3_normalize(direction)), RAY_ENDLESS});
    }
    return list;
}

static Vec3 normal_at(const Part *subject, size_t primitive, Vec3 point) {
    if (subject->kind == PART_CURVES) {
        const Segment segment = curves_segment(subject, primitive, (Phase){0, 0});
        const Vec3 span = vec3_sub(segment.ends[1], segment.ends[0]),
                   offset = vec3_sub(point, segment.ends[0]);
        return vec3_normalize(vec3_add_scaled(
            offset, span, -scalar_clamp(vec3_dot(offset, span) / vec3_dot(span, span), 0, 1)));
    }
    Float3 corners[3];
    part_triangle(subject, primitive, corners);
    const Vec3 a = vec3_from_float(corners[0]);
    return vec3_normalize(
        vec3_cross(vec3_sub(vec3_from_float(corners[1]), a), vec3_sub(vec3_from_float(corners[2]), a)));
}

// From each point that the camera sees: a diffuse bounce, and a shadow ray to a large lamp.
static void secondary_rays(const Part *subject, const RayList *camera, const Outcome *seen, RayList *bounce,
                           RayList *shadow) {
    Random random = {1};
    for (size_t i = 0; i < camera->count; i++) {
        if (seen[i].distance == 0)
            continue;
        const Vec3 direction = vec3_from_float(camera->items[i].direction);
        Vec3 point = vec3_add_scaled(vec3_from_float(camera->items[i].origin), direction, seen[i].distance);
        Vec3 normal = normal_at(subject, (size_t)seen[i].primitive, point);
        normal = vec3_scale(normal, vec3_dot(normal, direction) > 0 ? -1 : 1);
        point = vec3_add_scaled(point, normal, 1e-4);
        Vec3 scattered = vec3_normalize(vec3_add(normal, random_direction(&random)));
        Vec3 to_lamp = vec3_sub(vec3_add((Vec3){4, 6, 2}, random_in_cube(&random, 1.5)), point);
        ARRAY_PUSH(*bounce, (Ray){vec3_to_float(point), vec3_to_float(scattered), RAY_ENDLESS});
        if (vec3_dot(to_lamp, normal) > 0)
            ARRAY_PUSH(*shadow, (Ray){vec3_to_float(point), vec3_to_float(to_lamp), 1});
    }
}

#define KEEP_BEST_TIME(best, work)                                                                           \
    do {                                                                                                     \
        double start = workload_cpu_seconds();                                                               \
        work;                                                                                                \
        (best) = scalar_min(best, workload_cpu_seconds() - start);                                           \
    } while (0)

typedef enum { OURS, EMBREE_SINGLY, EMBREE_PACKETS } Runner;

// Keeps the best time of each stretch of rays, since few whole rounds pass undisturbed.
static void run_round(Runner runner, const Ours *ours, RTCScene scene, const RayList *list, bool any,
                      Outcome *outcomes, double *best) {
    for (size_t first = 0; first < list->count; first += STRETCH) {
        const RayList stretch = {list->items + first,
                                 list->count - first < STRETCH ? list->count - first : STRETCH};
        const double start = workload_cpu_seconds();
        if (runner == OURS)
            trace_ours(ours, &stretch, any, outcomes + first);
        else
            (runner == EMBREE_SINGLY ? trace_embree_singly : trace_embree_packets)(scene, &stretch, any,
                                                                                   outcomes + first);
        const double time = workload_cpu_seconds() - start, known = best[first / STRETCH];
        best[first / STRETCH] = known > 0 ? scalar_min(known, time) : time;
    }
}

enum { MOST_STRETCHES = WIDTH * HEIGHT / STRETCH + 1 };

static double sum_of(const double times[MOST_STRETCHES]) {
    double sum = 0;
    for (int i = 0; i < MOST_STRETCHES; i++)
        sum += times[i];
    return sum;
}

// In millions of rays a second.
static double our_speed(const Ours *ours, const RayList *list, bool any, int rounds) {
    Outcome *outcomes = memory_zeroed(list->count, sizeof *outcomes);
    double best[MOST_STRETCHES] = {0};
    for (int round = 0; round < rounds; round++)
        run_round(OURS, ours, NULL, list, any, outcomes, best);
    free(outcomes);
    return (double)list->count / 1e6 / sum_of(best);
}

// Fails if the two disagree on more rays than their different rounding explains.
static bool race(const char *name, const Ours *ours, RTCScene scene, const RayList *list, bool any) {
    Outcome *mine = memory_zeroed(list->count, sizeof *mine),
            *theirs = memory_zeroed(list->count, sizeof *theirs);
    double best[3][MOST_STRETCHES] = {0};
    for (int round = 0; round < ROUNDS; round++)
        for (Runner runner = OURS; runner <= EMBREE_PACKETS; runner++)
            run_round(runner, ours, scene, list, any, runner == OURS ? mine : theirs, best[runner]);
    const double our_time = sum_of(best[OURS]), single_time = sum_of(best[EMBREE_SINGLY]),
                 packet_time = sum_of(best[EMBREE_PACKETS]);
    size_t differing = 0;
    for (size_t i = 0; i < list->count; i++)
        differing += !(fabsf(mine[i].distance - theirs[i].distance) < 1e-3F);
    double millions = (double)list->count / 1e6;
    printf("%-9s %6.2f M rays/s   Embree %6.2f singly, %6.2f in packets   ratio to its best %.2f   %zu of "
           "%zu differ\n",
           name, millions / our_time, millions / single_time, millions / packet_time,
           scalar_min(single_time, packet_time) / our_time, differing, list->count);
    free(mine);
    free(theirs);
    return differing * (ours->part.kind == PART_CURVES ? 1000 : 10000) < list->count;
}

// Drooping strands on a ball, 6 units across in all.
static Part grow_hair(void) {
    enum { STRANDS = 100000, SEGMENTS = 10 };
    Float3 *positions = memory_zeroed(STRANDS * (SEGMENTS + 1), sizeof *positions);
    uint32_t *firsts = memory_zeroed(STRANDS * SEGMENTS, sizeof *firsts);
    Random random = {2};
    for (uint32_t strand = 0; strand < STRANDS; strand++) {
        Vec3 way = random_direction(&random), point = vec3_scale(way, 1.8);
        for (uint32_t i = 0; i <= SEGMENTS; i++) {
            positions[strand * (SEGMENTS + 1) + i] = vec3_to_float(point);
            if (i < SEGMENTS)
                firsts[strand * SEGMENTS + i] = strand * (SEGMENTS + 1) + i;
            point = vec3_add_scaled(point, way, 0.12);
            way = vec3_normalize(vec3_add(vec3_add(way, (Vec3){0, -0.15, 0}), random_in_cube(&random, 0.05)));
        }
    }
    return (Part){.kind = PART_CURVES,
                  .count = STRANDS * SEGMENTS,
                  .positions = positions,
                  .corners = firsts,
                  .radius = 0.001F,
                  .set_size = STRANDS * (SEGMENTS + 1)};
}

static bool compare(Ours *ours, RTCDevice device, const Part *subject, const RayList *camera) {
    RTCScene scene = NULL;
    double our_time = INFINITY, their_time = INFINITY;
    for (int round = 0; round < ROUNDS; round++) {
        KEEP_BEST_TIME(our_time, build_ours(ours, subject, ACCELERATOR_BVH));
        if (scene)
            rtcReleaseScene(scene);
        KEEP_BEST_TIME(their_time, scene = build_embree(device, subject));
    }
    printf("build     %6.3f s          Embree %6.3f s   %.2f times as long\n", our_time, their_time,
           our_time / their_time);

    RayList bounce = {0}, shadow = {0};
    Outcome *seen = memory_zeroed(camera->count, sizeof *seen);
    trace_ours(ours, camera, false, seen);
    secondary_rays(subject, camera, seen, &bounce, &shadow);
    free(seen);
    bool agree = race("coherent", ours, scene, camera, false);
    agree &= race("bounce", ours, scene, &bounce, false);
    agree &= race("shadow", ours, scene, &shadow, true);
    rtcReleaseScene(scene);
    for (Accelerator accelerator = ACCELERATOR_OCTREE;
         subject->kind == PART_TRIANGLES && accelerator <= ACCELERATOR_BSP; accelerator++) {
        our_time = INFINITY;
        KEEP_BEST_TIME(our_time, build_ours(ours, subject, accelerator));
        printf("%-9s %6.2f coherent, %.2f bounce, %.2f shadow M rays/s; built in %.2f s, %.0f MB\n",
               accelerator == ACCELERATOR_BSP ? "bsp" : "octree", our_speed(ours, camera, false, 2),
               our_speed(ours, &bounce, false, 2), our_speed(ours, &shadow, true, 2), our_time,
               (double)ours->part.bvh.bytes / 1e6);
    }
    free(bounce.items);
    free(shadow.items);
    return agree;
}

int main(void) {
    Isa isa;
    Error error;
    if (!cpu_choose_isa(&isa, &error)) {
        fprintf(stderr, "%s\n", error.message);
        return error.kind;
    }
    const Mesh mesh = workload_knot(2500, 200);
    const Part knot = {.kind = PART_TRIANGLES,
                       .count = mesh.triangle_count,
                       .positions = mesh.positions,
                       .corners = mesh.triangles[0].corners,
                       .set_size = mesh.vertex_count};
    Ours ours = {.tracer = tracer_create(isa),
                 .rays = memory_aligned_zeroed(1, sizeof(Rays)),
                 .hits = memory_aligned_zeroed(1, sizeof(Hits))};
    build_ours(&ours, &knot, ACCELERATOR_BVH);
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%zu triangles, one thread, %s, Embree %s, best of %d\n", knot.count, cpu_isa_name(isa),
           RTC_VERSION_STRING, ROUNDS);
    printf("memory    %6.1f MB in the tree, %.1f MB at the process's peak\n",
           (double)ours.part.bvh.bytes / 1e6, (double)usage.ru_maxrss * 1024 / 1e6);
    RTCDevice device = rtcNewDevice("threads=1");
    RayList camera = camera_rays();
    bool agree = compare(&ours, device, &knot, &camera);

    const Part hair = grow_hair();
    printf("%zu segments of hair\n", hair.count);
    camera.items += camera.count / 16 * 7; // a band across the middle, as these rays take longer
    camera.count /= 8;
    agree &= compare(&ours, device, &hair, &camera);
    return !agree;
}
