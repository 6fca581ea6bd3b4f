#include "geom/poly/tube.h"

// Shading blends across a bend of up to 50 degrees.
static const double SMOOTH_COSINE = 0.64;

typedef struct Tube {
    Polygons *polygons;
    int sides;
    Vec2 *circle;
    Vec3 across; // a unit vector at right angles to the stretch in hand
} Tube;

typedef enum { FACE_BEFORE, FACE_BETWEEN, FACE_AFTER, FACE_BACK, FACE_FORWARD } RingFacing;

// Mirroring in the plane of the mitre carries a direction round the bend with no twist.
static Vec3 carry_round(const TubeJoint *joint, Vec3 direction) {
    const Vec3 mitre = vec3_add(joint->in, joint->out);
    return vec3_add_scaled(direction, mitre, -2 * vec3_dot(direction, mitre) / vec3_dot(mitre, mitre));
}

// The last vertex repeats the first, for the seam of the UVs. Returns the first.
static uint32_t add_ring(const Tube *tube, const TubeJoint *joint, RingFacing facing) {
    Polygons *polygons = tube->polygons;
    const uint32_t first = (uint32_t)polygons->positions.count;
    const Vec3 mitre = vec3_add(joint->in, joint->out), side = vec3_cross(joint->in, tube->across);
    for (int i = 0; i <= tube->sides; i++) {
        const Vec2 turn = tube->circle[i < tube->sides ? i : 0];
        const Vec3 before = vec3_add_scaled(vec3_scale(tube->across, turn.x), side, turn.y);
        const Vec3 after = carry_round(joint, before);
        const Vec3 spoke =
            vec3_add_scaled(before, joint->in, -vec3_dot(before, mitre) / vec3_dot(joint->in, mitre));
        const Vec3 normals[] = {before, vec3_add(before, after), after, vec3_scale(mitre, -1), mitre};
        ARRAY_PUSH(polygons->positions, vec3_to_float(vec3_add_scaled(joint->center, spoke, joint->radius)));
        ARRAY_PUSH(polygons->normals, vec3_to_float(normals[facing]));
        ARRAY_PUSH(polygons->uvs, (Float2){(float)i / (float)tube->sides, (float)joint->v});
    }
    return first;
}

static void add_triangle(Polygons *polygons, uint32_t a, uint32_t b, uint32_t c) {
    ARRAY_PUSH(polygons->corners, a);
    ARRAY_PUSH(polygons->corners, b);
    ARRAY_PUSH(polygons->corners, c);
    polygons->face_count++;
    polygons->triangle_count++;
}

static void add_cap(const Tube *tube, const TubeJoint *joint, bool forward) {
    const uint32_t ring = add_ring(tube, joint, forward ? FACE_FORWARD : FACE_BACK);
    for (int i = 1; i + 1 < tube->sides; i++)
        add_triangle(tube->polygons, ring, ring + i + !forward, ring + i + forward);
}

void tube_add(Polygons *polygons, const TubeJoint *joints, size_t count, int sides) {
    Tube tube = {polygons, sides, memory_zeroed(sides, sizeof(Vec2)), vec3_perpendicular(joints[0].in)};
    for (int i = 0; i < sides; i++)
        scalar_sincos_degrees(360.0 * i / sides, &tube.circle[i].y, &tube.circle[i].x);
    add_cap(&tube, &joints[0], false);
    uint32_t behind = 0;
    for (size_t i = 0; i < count; i++) {
        const TubeJoint *joint = &joints[i];
        const bool smooth = vec3_dot(joint->in, joint->out) > SMOOTH_COSINE;
        const uint32_t ring = add_ring(&tube, joint, smooth ? FACE_BETWEEN : FACE_BEFORE);
        for (int k = 0; i > 0 && k < sides; k++) {
            add_triangle(polygons, behind + k, behind + k + 1, ring + k + 1);
            add_triangle(polygons, behind + k, ring + k + 1, ring + k);
        }
        if (i + 1 == count)
            add_cap(&tube, joint, true);
        else
            behind = smooth ? ring : add_ring(&tube, joint, FACE_AFTER);
        tube.across = carry_round(joint, tube.across);
    }
    free(tube.circle);
}
