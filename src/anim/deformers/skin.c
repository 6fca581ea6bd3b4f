#include "anim/deformers/skin.h"

static const Param PARAMS[] = {
    {PARAM(Skinning, skeleton, NODE, NULL,
           "Whose bones it follows; leave it out to set the method of a model's own skins")},
    {PARAM(Skinning, method, ENUM, "\"linear\"",
           "Dual quaternions keep the volume at bent and twisted joints"),
     CHOICES("linear", "dual_quaternion")},
    {PARAM(Skinning, softness, NUMBER, "0",
           "Widens the blend at each joint, which is about as wide as the limb"),
     NOT_NEGATIVE, .flags = PARAM_FIXED, .unit = "m"},
    {PARAM(Skinning, weights, LIST, NULL,
           "For each vertex of a mesh, the joints that it follows, as {\"elbow\": 1}; automatic if left out"),
     .flags = PARAM_FIXED,
     ITEMS(LIST, .flags = PARAM_NAMED, RANGE(1, SKIN_PER_VERTEX), ITEMS(NUMBER, NOT_NEGATIVE))},
    DEFORMER_PARAMS(NULL),
};

static bool check(const void *values, Complaint *complaint) {
    const Skinning *skinning = values;
    if (skinning->weights.count && skinning->softness > 0)
        return param_complain(complaint, "softness", "acts on automatic weights; remove it, or \"weights\"");
    const char *unused = skinning->weights.count   ? "weights"
                         : skinning->softness > 0  ? "softness"
                         : skinning->common.within ? "within"
                                                   : NULL;
    return skinning->skeleton.name || !unused ||
           param_complain(complaint, unused,
                          "a model's own skin has its weights already; remove this, or name a \"skeleton\"");
}

const DeformerType DEFORMER_SKIN = {{"skin", "Makes it follow a skeleton, by automatic or given weights",
                                     PARAM_TABLE(Skinning, PARAMS), .check = check}};

// A bone's motion as a stretch, and then a screw (Kavan and others, 2008).
typedef struct Screw {
    Affine stretch;
    Quat real, dual;
} Screw;

typedef struct Posing {
    const Skin *skin;
    const Affine *motions;
    const Screw *screws; // NULL for linear blending
    Sheet *sheet;
    bool turn_normals;
} Posing;

static Screw screw_of(const Affine *motion) {
    const Quat real = quat_from_affine(motion), back = quat_conjugate(real);
    const Vec3 half = vec3_scale(motion->origin, 0.5);
    return (Screw){{quat_rotate(back, motion->x), quat_rotate(back, motion->y), quat_rotate(back, motion->z)},
                   real,
                   quat_multiply((Quat){half.x, half.y, half.z, 0}, real)};
}

static inline void add_affine(Affine *sum, const Affine *a, double weight) {
    *sum = (Affine){vec3_add_scaled(sum->x, a->x, weight), vec3_add_scaled(sum->y, a->y, weight),
                    vec3_add_scaled(sum->z, a->z, weight), vec3_add_scaled(sum->origin, a->origin, weight)};
}

static inline Affine blend_linearly(const Posing *job, const Influence *influences) {
    Affine sum = {0};
    for (size_t k = 0; k < job->skin->per_vertex; k++)
        if (influences[k].weight > 0)
            add_affine(&sum, &job->motions[influences[k].bone], influences[k].weight);
    return sum;
}

static inline Affine blend_screws(const Posing *job, const Influence *influences) {
    size_t heaviest = 0;
    for (size_t k = 1; k < job->skin->per_vertex; k++)
        heaviest = influences[k].weight > influences[heaviest].weight ? k : heaviest;
    const Quat pivot = job->screws[influences[heaviest].bone].real;
    Screw sum = {0};
    for (size_t k = 0; k < job->skin->per_vertex; k++) {
        if (!(influences[k].weight > 0))
            continue;
        const Screw *screw = &job->screws[influences[k].bone];
        const double weight =
            copysign(influences[k].weight, quat_dot(screw->real, pivot)); // the short way round
        add_affine(&sum.stretch, &screw->stretch, influences[k].weight);
        sum.real = quat_add_scaled(sum.real, screw->real, weight);
        sum.dual = quat_add_scaled(sum.dual, screw->dual, weight);
    }
    const double square = quat_dot(sum.real, sum.real);
    const Quat turn = quat_normalize(sum.real), shift = quat_multiply(sum.dual, quat_conjugate(sum.real));
    return (Affine){quat_rotate(turn, sum.stretch.x), quat_rotate(turn, sum.stretch.y),
                    quat_rotate(turn, sum.stretch.z),
                    vec3_scale(quat_vector(shift), square > 0 ? 2 / square : 0)};
}

static void pose_span(void *context, size_t first, size_t end) {
    const Posing *job = context;
    const Sheet *sheet = job->sheet;
    for (size_t i = first; i < end; i++) {
        const Influence *influences = job->skin->influences + i * job->skin->per_vertex;
        const Affine a = job->screws ? blend_screws(job, influences) : blend_linearly(job, influences);
        sheet->spare[i] = vec3_to_float(affine_point(&a, vec3_from_float(sheet->positions[i])));
        if (!job->turn_normals)
            continue;
        // Cofactors keep a normal on the side that its triangles' corners say, under a mirror too.
        const Affine cofactors = {vec3_cross(a.y, a.z), vec3_cross(a.z, a.x), vec3_cross(a.x, a.y)};
        set_normal(&sheet->normals[i], affine_vector(&cofactors, vec3_from_float(sheet->normals[i])));
    }
}

void skin_sheet(const Skin *skin, const Affine *motions, SkinMethod method, bool turn_normals, Sheet *sheet) {
    Screw *screws = method == SKIN_DUAL_QUATERNION ? memory_zeroed(skin->bone_count, sizeof *screws) : NULL;
    for (size_t i = 0; screws && i < skin->bone_count; i++)
        screws[i] = screw_of(&motions[i]);
    spans_for(sheet->pool, sheet->count, pose_span,
              &(Posing){skin, motions, screws, sheet, turn_normals && sheet->normals});
    free(screws);
}
