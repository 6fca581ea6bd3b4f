// The corners that meet at one position are joined into fans across smooth edges, and each fan gets one
// normal. Following edges, where comparing every pair of faces would be simpler, keeps the time linear at the
// tip of a cone. Positions where all faces nearly agree, as most do in a large mesh, skip that search.
// A corner is numbered 3 * triangle + its place in the triangle.
#include "geom/normals.h"

#include "base/hash.h"

#define NONE UINT32_MAX

// Faces that are tried across one edge. A surface has one; this bounds the work where many meet.
enum { MAX_NEIGHBOURS = 8 };

// A corner at the position in hand. The links are indices of such corners.
typedef struct Wedge {
    uint32_t corner;
    uint32_t ahead, behind; // the welded vertices at the far ends of its edges
    uint32_t same_behind;   // chains those that have one `behind`
    uint32_t parent;        // toward the first of its fan
    uint32_t next_in_fan;
} Wedge;

typedef struct Claim {
    uint32_t fan;    // the first corner of the last fan that used the vertex
    uint32_t vertex; // what that fan used in its place
} Claim;

typedef struct Smoother {
    Mesh *mesh;
    double least_cosine;
    Float3 *face_normals; // zero for degenerate triangles
    uint32_t *welded;     // by vertex: the first one at the same position
    Float3 *plain;        // by welded vertex: the mean of all its faces, or zero if it may be on a crease
    uint32_t *corners;    // at the positions that may be on a crease, sorted by welded vertex
    uint32_t *ends;       // by welded vertex: where its corners end
    uint32_t *arriving;   // by welded vertex: a wedge that has it behind, or NONE
    Claim *claims;        // by vertex
    ARRAY(Wedge) wedges;
    ARRAY(uint32_t) originals; // of the copies
    ARRAY(Float3) copy_normals;
} Smoother;

static void *filled_with_none(size_t count, size_t size) {
    return memset(memory_aligned(count, size), 0xff, count * size);
}

static inline uint64_t hash_of(Float3 a) {
    const Float3 key = {a.x + 0.0F, a.y + 0.0F, a.z + 0.0F}; // adding 0 turns -0 into 0
    uint32_t bits[3];
    memcpy(bits, &key, sizeof bits);
    return hash_mix(bits[0] * 0x9e3779b97f4a7c15U + bits[1] * 0xc2b2ae3d27d4eb4fU + bits[2]);
}

uint32_t *normals_weld(const Mesh *mesh, bool by_normal_too) {
    const Float3 *positions = mesh->positions, *normals = by_normal_too ? mesh->normals : NULL;
    size_t slot_count = 2;
    while (slot_count < 3 * mesh->vertex_count)
        slot_count *= 2;
    uint32_t *slots = filled_with_none(slot_count, sizeof *slots);
    uint32_t *welded = memory_aligned(mesh->vertex_count, sizeof *welded);
    // Each starts as its first slot, so that the slots can be fetched ahead.
    for (size_t i = 0; i < mesh->vertex_count; i++)
        welded[i] =
            (uint32_t)((hash_of(positions[i]) + (normals ? 3 * hash_of(normals[i]) : 0)) & (slot_count - 1));
    for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++) {
        enum { AHEAD = 16 };
        if (vertex + AHEAD < mesh->vertex_count)
            __builtin_prefetch(&slots[welded[vertex + AHEAD]]);
        size_t slot = welded[vertex];
        for (; slots[slot] != NONE; slot = (slot + 1) & (slot_count - 1))
            if (float3_equal(positions[vertex], positions[slots[slot]]) &&
                (!normals || float3_equal(normals[vertex], normals[slots[slot]])))
                break;
        if (slots[slot] == NONE)
            slots[slot] = vertex;
        welded[vertex] = slots[slot];
    }
    free(slots);
    return welded;
}

// The angle that has this cotangent, to about 1e-5, by Hastings' polynomial for the arctangent.
static inline float rough_angle(float cotangent) {
    const float size = fabsf(cotangent), x = (1 - size) / (1 + size), xx = x * x;
    const float acute =
        PI_F / 4 +
        x * (0.9998660F + xx * (-0.3302995F + xx * (0.1801410F + xx * (-0.0851330F + xx * 0.0208351F))));
    return PI_F / 2 - copysignf(PI_F / 2 - acute, cotangent);
}

static void sum_faces(Smoother *smoother) {
    // In a triangle thinner than this, for its length, the normal is only the rounding of the positions.
    const double thinnest = 2e-7;
    const Mesh *mesh = smoother->mesh;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const Vec3 first = mesh_corner(mesh, i, 0), b = vec3_sub(mesh_corner(mesh, i, 1), first),
                   c = vec3_sub(mesh_corner(mesh, i, 2), first);
        const Vec3 face = vec3_cross(b, c);
        const double bb = vec3_dot(b, b), cc = vec3_dot(c, c), bc = vec3_dot(b, c),
                     length = vec3_length(face);
        const double inverse =
            length > thinnest * scalar_max(scalar_max(bb, cc), bb + cc - 2 * bc) ? 1 / length : 0;
        const Float3 normal = smoother->face_normals[i] = vec3_to_float(vec3_scale(face, inverse));
        const float angles[] = {rough_angle((float)(bc * inverse)), rough_angle((float)((bb - bc) * inverse)),
                                rough_angle((float)((cc - bc) * inverse))};
        for (int place = 0; place < 3; place++) {
            Float3 *sum = &smoother->plain[smoother->welded[mesh->triangles[i].corners[place]]];
            *sum = (Float3){sum->x + normal.x * angles[place], sum->y + normal.y * angles[place],
                            sum->z + normal.z * angles[place]};
        }
    }
}

// Faces that are all within half the crease angle of their mean have no crease between them.
// Returns whether any position is left for the search.
static bool shade_plain(Smoother *smoother) {
    const Mesh *mesh = smoother->mesh;
    const float least = (float)sqrt(scalar_max((1 + smoother->least_cosine) / 2, 0.5)) + 1e-6F;
    bool left = false;
    sum_faces(smoother);
    for (size_t i = 0; i < mesh->vertex_count; i++)
        smoother->plain[i] = vec3_to_float(vec3_normalize(vec3_from_float(smoother->plain[i])));
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        const Float3 face = smoother->face_normals[i];
        for (int place = 0; place < 3; place++) {
            Float3 *mean = &smoother->plain[smoother->welded[mesh->triangles[i].corners[place]]];
            if (face.x * mean->x + face.y * mean->y + face.z * mean->z < least && !normal_is_absent(face)) {
                *mean = (Float3){0};
                left = true;
            }
        }
    }
    for (size_t i = 0; i < mesh->vertex_count; i++)
        if (normal_is_absent(mesh->normals[i]))
            mesh->normals[i] = smoother->plain[smoother->welded[i]];
    return left;
}

// The welded vertex of a corner that the search must shade, or NONE.
static uint32_t searched_at(const Smoother *smoother, size_t triangle, int place) {
    const uint32_t position = smoother->welded[smoother->mesh->triangles[triangle].corners[place]];
    return normal_is_absent(smoother->plain[position]) && !normal_is_absent(smoother->face_normals[triangle])
               ? position
               : NONE;
}

static uint32_t *vertex_at(const Smoother *smoother, uint32_t corner, uint32_t steps_on) {
    return &smoother->mesh->triangles[corner / 3].corners[(corner + steps_on) % 3];
}

// Holds after the corner has moved to a copy, too.
static uint32_t welded_at(const Smoother *smoother, uint32_t corner, uint32_t steps_on) {
    uint32_t vertex = *vertex_at(smoother, corner, steps_on);
    size_t count = smoother->mesh->vertex_count;
    return smoother->welded[vertex < count ? vertex : smoother->originals.items[vertex - count]];
}

static void sort_corners(Smoother *smoother) {
    const Mesh *mesh = smoother->mesh;
    uint32_t *ends = memory_zeroed(mesh->vertex_count + 1, sizeof *ends);
    for (size_t i = 0; i < mesh->triangle_count; i++)
        for (int place = 0; place < 3; place++)
            if (searched_at(smoother, i, place) != NONE)
                ends[searched_at(smoother, i, place) + 1]++;
    for (size_t vertex = 0; vertex < mesh->vertex_count; vertex++)
        ends[vertex + 1] += ends[vertex];
    smoother->corners = memory_aligned(ends[mesh->vertex_count], sizeof(uint32_t));
    for (size_t i = 0; i < mesh->triangle_count; i++)
        for (int place = 0; place < 3; place++)
            if (searched_at(smoother, i, place) != NONE)
                smoother->corners[ends[searched_at(smoother, i, place)]++] = 3 * i + place;
    smoother->ends = ends;
}

static Vec3 face_normal_of(const Smoother *smoother, const Wedge *wedge) {
    return vec3_from_float(smoother->face_normals[wedge->corner / 3]);
}

static uint32_t first_of_fan(Wedge *wedges, uint32_t index) {
    while (wedges[index].parent != index)
        index = wedges[index].parent = wedges[wedges[index].parent].parent;
    return index;
}

static void join_fans(Smoother *smoother, Wedge *wedges, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        wedges[i].same_behind = smoother->arriving[wedges[i].behind];
        smoother->arriving[wedges[i].behind] = i;
    }
    for (uint32_t i = 0; i < count; i++) {
        uint32_t other = smoother->arriving[wedges[i].ahead];
        for (int tried = 0; other != NONE && tried < MAX_NEIGHBOURS;
             tried++, other = wedges[other].same_behind) {
            if (vec3_dot(face_normal_of(smoother, &wedges[i]), face_normal_of(smoother, &wedges[other])) <
                smoother->least_cosine)
                continue;
            uint32_t a = first_of_fan(wedges, i), b = first_of_fan(wedges, other);
            wedges[a > b ? a : b].parent = a > b ? b : a;
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        smoother->arriving[wedges[i].behind] = NONE;
        uint32_t first = first_of_fan(wedges, i);
        if (first != i) {
            wedges[i].next_in_fan = wedges[first].next_in_fan;
            wedges[first].next_in_fan = i;
        }
    }
}

static Float3 fan_normal(const Smoother *smoother, uint32_t position, uint32_t first) {
    const Wedge *wedges = smoother->wedges.items;
    const Float3 *positions = smoother->mesh->positions;
    Vec3 center = vec3_from_float(positions[position]), sum = vec3_all(0);
    double total_angle = 0;
    for (uint32_t i = first; i != NONE; i = wedges[i].next_in_fan) {
        Vec3 ahead = vec3_sub(vec3_from_float(positions[wedges[i].ahead]), center);
        Vec3 behind = vec3_sub(vec3_from_float(positions[wedges[i].behind]), center);
        Vec3 normal = face_normal_of(smoother, &wedges[i]);
        double angle = scalar_atan2(vec3_dot(vec3_cross(ahead, behind), normal), vec3_dot(ahead, behind));
        sum = vec3_add_scaled(sum, normal, angle);
        total_angle += angle;
    }
    // Faces that lie back to back cancel.
    bool cancelled = vec3_length(sum) <= 1e-6 * total_angle;
    return vec3_to_float(cancelled ? face_normal_of(smoother, &wedges[first]) : vec3_normalize(sum));
}

// The first fan to use a vertex keeps it, and each later one gets a copy.
static void shade_fan(Smoother *smoother, uint32_t position, uint32_t first) {
    Mesh *mesh = smoother->mesh;
    const Wedge *wedges = smoother->wedges.items;
    Float3 normal = fan_normal(smoother, position, first);
    uint32_t fan = wedges[first].corner;
    for (uint32_t i = first; i != NONE; i = wedges[i].next_in_fan) {
        uint32_t *vertex = vertex_at(smoother, wedges[i].corner, 0);
        Claim *claim = &smoother->claims[*vertex];
        if (claim->fan == NONE) {
            if (!normal_is_absent(mesh->normals[*vertex]))
                continue;
            *claim = (Claim){fan, *vertex};
            mesh->normals[*vertex] = normal;
        } else if (claim->fan != fan) {
            *claim = (Claim){fan, (uint32_t)(mesh->vertex_count + smoother->originals.count)};
            ARRAY_PUSH(smoother->originals, *vertex);
            ARRAY_PUSH(smoother->copy_normals, normal);
        }
        *vertex = claim->vertex;
    }
}

static void shade_position(Smoother *smoother, uint32_t position) {
    uint32_t start = position ? smoother->ends[position - 1] : 0, count = smoother->ends[position] - start;
    Wedge *wedges = ARRAY_RESERVE(smoother->wedges, count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t corner = smoother->corners[start + i];
        wedges[i] =
            (Wedge){corner, welded_at(smoother, corner, 1), welded_at(smoother, corner, 2), NONE, i, NONE};
    }
    join_fans(smoother, wedges, count);
    for (uint32_t i = 0; i < count; i++)
        if (wedges[i].parent == i)
            shade_fan(smoother, position, i);
}

// Vertices that no sound triangle uses still need a unit normal.
static void shade_leftovers(const Smoother *smoother) {
    Float3 *normals = smoother->mesh->normals;
    for (size_t vertex = 0; vertex < smoother->mesh->vertex_count; vertex++) {
        Float3 twin = normals[smoother->welded[vertex]];
        if (normal_is_absent(normals[vertex]))
            normals[vertex] = normal_is_absent(twin) ? NORMALS_UNUSED : twin;
    }
}

bool normals_generate(Mesh *mesh, double crease_degrees, Error *error) {
    // Without some slack, rounding would crease half the edges of a 12-sided prism at 30 degrees.
    const double slack_degrees = 0.02, slack_cosine = 3e-7;
    size_t count = mesh->vertex_count;
    if (!mesh->normals)
        mesh->normals = memory_aligned_zeroed(count, sizeof(Float3));
    Smoother smoother = {
        .mesh = mesh,
        .least_cosine =
            scalar_cos(scalar_radians(scalar_min(crease_degrees + slack_degrees, 180))) - slack_cosine,
        .welded = normals_weld(mesh, false),
        .face_normals = memory_aligned(mesh->triangle_count, sizeof(Float3)),
        .plain = memory_aligned_zeroed(count, sizeof(Float3)),
    };
    if (shade_plain(&smoother)) {
        smoother.arriving = filled_with_none(count, sizeof(uint32_t));
        smoother.claims = filled_with_none(count, sizeof(Claim));
        sort_corners(&smoother);
        for (uint32_t position = 0; position < count; position++)
            shade_position(&smoother, position);
    }
    shade_leftovers(&smoother);
    free(smoother.face_normals);
    free(smoother.plain);
    free(smoother.welded);
    free(smoother.corners);
    free(smoother.ends);
    free(smoother.arriving);
    free(smoother.claims);
    free(smoother.wedges.items);

    bool done = mesh_split_vertices(mesh, smoother.originals.items, smoother.originals.count, error);
    for (size_t i = 0; done && i < smoother.copy_normals.count; i++)
        mesh->normals[count + i] = smoother.copy_normals.items[i];
    free(smoother.originals.items);
    free(smoother.copy_normals.items);
    return done;
}
