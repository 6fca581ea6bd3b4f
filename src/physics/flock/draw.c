// Boids as copies of an object, or as birds that beat their wings.
#include "math/random.h"
#include "physics/flock/flock.h"
#include "physics/frame.h"

// Half a bird of wingspan 2, facing +Z: its body, and then the wing's joint and tip. The other half mirrors
// it.
enum { NOSE, BACK, BELLY, TAIL, SHOULDER, HIP, FAN, WRIST, TRAILING, TIP, HALF_VERTICES };
static const Vec3 HALF_BIRD[HALF_VERTICES] = {
    {0, 0, 0.55},     {0, 0.09, 0.15}, {0, -0.12, 0.12}, {0, 0, -0.45},   {0.11, 0, 0.27},
    {0.07, 0, -0.12}, {0.2, 0, -0.65}, {0.5, 0, 0.36},   {0.5, 0, -0.04}, {1, 0, -0.12}};
static const Triangle HALF_FACES[] = {
    {{NOSE, SHOULDER, BACK}}, {{BACK, SHOULDER, HIP}}, {{BACK, HIP, TAIL}}, {{NOSE, BELLY, SHOULDER}},
    {{BELLY, HIP, SHOULDER}}, {{BELLY, TAIL, HIP}},    {{HIP, FAN, TAIL}},  {{SHOULDER, WRIST, HIP}},
    {{HIP, WRIST, TRAILING}}, {{WRIST, TIP, TRAILING}}};

// It banks as an aircraft does, so that its lift is along gravity and its steering together.
static Affine boid_frame(const Flock *flock, size_t index, const Moment *moment) {
    const FlockParams *params = moment->values;
    const double weight = scalar_max(2 * params->speed, 1e-9);
    Vec3 up =
        vec3_scale(vec3_from_float(flock->boids[index].lean), params->climb > 0 ? params->bank / weight : 0);
    up.y = 1;
    Affine frame = frame_of_heading(flock_velocity(flock, index, moment->share), up);
    frame.origin = flock_position(flock, index, moment->share);
    return frame;
}

static void add_bird(Mesh *mesh, const Affine *frame, double size, double phase) {
    double inner[2], outer[2];
    scalar_sincos_degrees(8 + 38 * scalar_sin(phase), &inner[0], &inner[1]);
    scalar_sincos_degrees(50 * scalar_sin(phase - 0.9), &outer[0], &outer[1]);
    for (int side = 1; side >= -1; side -= 2) {
        const uint32_t first = (uint32_t)mesh->vertex_count;
        for (int k = 0; k < HALF_VERTICES; k++) {
            Vec3 point = HALF_BIRD[k];
            if (k >= WRIST)
                point = (Vec3){0.1 + 0.4 * inner[1] + (k == TIP) * 0.5 * outer[1],
                               0.4 * inner[0] + (k == TIP) * 0.5 * outer[0], point.z};
            point.x *= side;
            mesh->positions[mesh->vertex_count++] =
                vec3_to_float(affine_point(frame, vec3_scale(point, size)));
        }
        for (size_t k = 0; k < COUNT_OF(HALF_FACES); k++) {
            const uint32_t *corners = HALF_FACES[k].corners;
            mesh->triangles[mesh->triangle_count++] = (Triangle){
                {first + corners[0], first + corners[side > 0 ? 1 : 2], first + corners[side > 0 ? 2 : 1]}};
        }
    }
}

void flock_draw(const void *simulator, const Moment *moment, Geometry *geometry) {
    const Flock *flock = simulator;
    const FlockParams *params = moment->values;
    if (params->shape.name) {
        geometry->copy_states = memory_zeroed(flock->count, sizeof(CopyState));
    } else {
        geometry->mesh.positions = memory_zeroed(flock->count, sizeof(Float3) * 2 * HALF_VERTICES);
        geometry->mesh.triangles = memory_zeroed(flock->count, 2 * sizeof HALF_FACES);
    }
    for (size_t i = 0; i < flock->count; i++) {
        const Affine frame = boid_frame(flock, i, moment);
        if (params->shape.name) {
            ARRAY_PUSH(geometry->copies, frame);
            geometry->copy_states[i] = (CopyState){(uint32_t)i,
                                                   vec3_to_float(flock_velocity(flock, i, moment->share)),
                                                   {-INFINITY, INFINITY},
                                                   {1, 1, 1},
                                                   1};
        } else {
            Random random = {hash_combine(flock->seed + 1, i)};
            const double beats = params->flap * random_between(&random, 0.85, 1.15) * moment->time;
            add_bird(&geometry->mesh, &frame, params->radius,
                     params->flap > 0 ? 2 * PI * (beats + random_unit(&random)) : 0.4);
        }
    }
}
