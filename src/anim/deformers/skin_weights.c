// Automatic weights. A bone's pull on a vertex is the integral along it of the distance to the power of -5,
// so the blend at a joint is a smooth step as wide as the limb, whatever the mesh is like, and meshes that
// overlap agree. A bone that the surface faces is outside it, as one leg is to the other, and hardly counts.
#include "anim/deformers/skin.h"

#include <string.h>

// Of the strongest pull. Less is dropped, so that a far limb does not stir the vertex at all.
static const double NEGLIGIBLE = 0.01;
static const double FROM_OUTSIDE = 1e-3;

typedef struct Bone {
    Vec3 start, direction;
    double length;
    int joint;
} Bone;

typedef struct Weighing {
    const Sheet *sheet;
    const uint32_t *twins;
    const Float3 *normals;
    ARRAY(Bone) bones;
    size_t joint_count;
    bool *in_line; // by two joints: whether one carries the other
    double softness;
    Influence *influences;
} Weighing;

static void add_bone(Weighing *job, int joint, Vec3 start, Vec3 span) {
    if (vec3_length(span) > 0)
        ARRAY_PUSH(job->bones, (Bone){start, vec3_normalize(span), vec3_length(span), joint});
}

// A joint owns the bones to its children. The last of a limb has none, and gets half of the one before it
// again.
static void list_bones(Weighing *job, const Skeleton *skeleton, const Affine *rest) {
    bool *has_bone = memory_zeroed(skeleton->count, sizeof *has_bone);
    for (int i = (int)skeleton->count; i-- > 0;) {
        const int parent = skeleton->joints[i].parent;
        const Vec3 span = parent == NO_JOINT ? vec3_all(0) : vec3_sub(rest[i].origin, rest[parent].origin);
        if (!has_bone[i])
            add_bone(job, i, rest[i].origin, vec3_scale(span, 0.5));
        if (parent != NO_JOINT) {
            add_bone(job, parent, rest[parent].origin, span);
            has_bone[parent] = true;
        }
    }
    // Joints that stand alone pull from a point.
    for (int i = 0, any = job->bones.count > 0; !any && i < (int)skeleton->count; i++)
        ARRAY_PUSH(job->bones, (Bone){rest[i].origin, {0, 1, 0}, 0, i});
    free(has_bone);
}

// The integral from x to infinity of (square + x^2)^(-5/2), for x >= 0, in a form that does not cancel.
static inline double tail(double x, double square) {
    const double distance = sqrt(square + x * x), sum = distance + x;
    return (2 * distance + x) / (3 * distance * distance * distance * sum * sum);
}

static double pull_of(const Bone *bone, Vec3 point, Vec3 normal, double softness) {
    const Vec3 offset = vec3_sub(bone->start, point);
    const double from = vec3_dot(offset, bone->direction), to = from + bone->length;
    const Vec3 across = vec3_add_scaled(offset, bone->direction, -from);
    const double square = vec3_dot(across, across) + softness * softness;
    const double near = tail(fabs(from), square), far = tail(fabs(to), square);
    const double pull = bone->length == 0    ? near
                        : from < 0 && to > 0 ? 2 * tail(0, square) - near - far
                                             : fabs(near - far);
    const Vec3 nearest = vec3_add_scaled(across, bone->direction, scalar_clamp(0, from, to));
    const double facing = scalar_clamp(
        2 * vec3_dot(nearest, normal) / sqrt(vec3_dot(nearest, nearest) + softness * softness), 0, 1);
    const double hidden = 1 - scalar_smoothstep(facing);
    return pull * (FROM_OUTSIDE + hidden * hidden);
}

static bool *find_lines(const Skeleton *skeleton) {
    bool *in_line = memory_zeroed(skeleton->count * skeleton->count, sizeof *in_line);
    for (size_t i = 0; i < skeleton->count; i++)
        for (int above = (int)i; above != NO_JOINT; above = skeleton->joints[above].parent)
            in_line[i * skeleton->count + (size_t)above] = in_line[(size_t)above * skeleton->count + i] =
                true;
    return in_line;
}

// Joints on different branches, such as two fingers, share a vertex only where they pull almost alike.
static void let_branches_compete(const Weighing *job, double *pulls) {
    double strongest = 0, kept[SKIN_MAX_JOINTS];
    size_t rivals[SKIN_MAX_JOINTS], count = 0;
    for (size_t joint = 0; joint < job->joint_count; joint++)
        strongest = scalar_max(strongest, pulls[joint]);
    for (size_t joint = 0; joint < job->joint_count; joint++)
        if (pulls[joint] > NEGLIGIBLE * strongest / 4)
            rivals[count++] = joint;
    for (size_t i = 0; i < count; i++) {
        double against = 1;
        for (size_t k = 0; k < count; k++) {
            const double ratio = pulls[rivals[k]] / pulls[rivals[i]];
            against += job->in_line[rivals[i] * job->joint_count + rivals[k]] ? 0 : ratio * ratio;
        }
        kept[i] = pulls[rivals[i]] / against;
    }
    memset(pulls, 0, job->joint_count * sizeof *pulls);
    for (size_t i = 0; i < count; i++)
        pulls[rivals[i]] = kept[i];
}

// Taking the first that is left out from the rest lets a bone fade to nothing before it drops out.
static void keep_strongest(const double *pulls, size_t count, Influence *influences) {
    double best[SKIN_PER_VERTEX + 1] = {0};
    uint32_t bones[SKIN_PER_VERTEX + 1] = {0};
    for (uint32_t joint = 0; joint < count; joint++) {
        for (int k = SKIN_PER_VERTEX; k >= 0 && pulls[joint] > best[k]; k--) {
            if (k < SKIN_PER_VERTEX)
                best[k + 1] = best[k], bones[k + 1] = bones[k];
            best[k] = pulls[joint], bones[k] = joint;
        }
    }
    const double cut = scalar_max(0.999 * best[SKIN_PER_VERTEX], NEGLIGIBLE * best[0]);
    double total = 0;
    for (int k = 0; k < SKIN_PER_VERTEX; k++) {
        // It leaves 0 with no slope, since a kink would show in the shading.
        const double excess = scalar_max(best[k] - cut, 0);
        total += best[k] = excess > 0 ? excess * (excess / best[k]) : 0;
    }
    for (int k = 0; k < SKIN_PER_VERTEX; k++)
        influences[k] =
            (Influence){bones[k], total > 0 && total < INFINITY ? (float)(best[k] / total) : (float)(k == 0)};
}

static void weigh_span(void *context, size_t first, size_t end) {
    const Weighing *job = context;
    double pulls[SKIN_MAX_JOINTS];
    for (size_t i = first; i < end; i++) {
        const Vec3 point = vec3_from_float(job->sheet->positions[i]);
        const Vec3 normal = vec3_normalize(vec3_from_float(job->normals[job->twins[i]]));
        for (size_t joint = 0; joint < job->joint_count; joint++)
            pulls[joint] = 0;
        for (const Bone *bone = job->bones.items; bone < job->bones.items + job->bones.count; bone++)
            pulls[bone->joint] += pull_of(bone, point, normal, job->softness);
        let_branches_compete(job, pulls);
        keep_strongest(pulls, job->joint_count, job->influences + i * SKIN_PER_VERTEX);
    }
}

Influence *skin_weigh(const Skeleton *skeleton, const Affine *rest, double softness, Sheet *sheet) {
    Float3 *normals = sheet_mean_normals(sheet);
    Weighing job = {.sheet = sheet,
                    .twins = sheet_twins(sheet),
                    .normals = normals,
                    .joint_count = skeleton->count,
                    .in_line = find_lines(skeleton),
                    .softness = scalar_max(softness, 1e-9),
                    .influences = memory_aligned(sheet->count * SKIN_PER_VERTEX, sizeof(Influence))};
    list_bones(&job, skeleton, rest);
    spans_for(sheet->pool, sheet->count, weigh_span, &job);
    free(job.bones.items);
    free(job.in_line);
    free(normals);
    return job.influences;
}
