#include "anim/deformers/morph.h"

#include "geom/exact/as_solid.h"
#include "geom/shape.h"

#include <stdio.h>

static const Param OFFSET_PARAMS[] = {
    {PARAM(VertexOffset, index, INT, NULL, "Which vertex, from 0"), NOT_NEGATIVE, .flags = PARAM_REQUIRED},
    {PARAM(VertexOffset, value, VEC3, NULL, "How far it moves"), .flags = PARAM_REQUIRED, .unit = "m"},
};

static const ParamType OFFSET = {"vertex_offset", "A vertex that moves",
                                 PARAM_TABLE(VertexOffset, OFFSET_PARAMS)};

static const Param KEY_PARAMS[] = {
    {PARAM(MorphKey, vertices, LIST, NULL, "Where each of the mesh's vertices goes"),
     ITEMS(VEC3, .unit = "m")},
    {PARAM(MorphKey, offsets, LIST, NULL, "Only the vertices that move"), ITEMS(BLOCK, .block = &OFFSET)},
    {PARAM(MorphKey, shape, NODE, NULL, "A shape to turn into, or the name of one"),
     .family = &OBJECT_FAMILY},
    {PARAM(MorphKey, name, STRING, NULL, "A model's own morph target, whose weight this replaces")},
    {PARAM(MorphKey, weight, NUMBER, NULL, "How much of the way it goes; by default 1. It may pass 0 and 1")},
};

static bool check_key(const void *values, Complaint *complaint) {
    const MorphKey *key = values;
    return !!key->vertices.count + !!key->offsets.count + !!key->shape.name + !!key->name == 1 ||
           param_complain(complaint, "",
                          "a target needs just one of \"vertices\", \"offsets\", \"shape\" and \"name\"");
}

static const ParamType KEY = {"morph_target", "A shape to blend toward", PARAM_TABLE(MorphKey, KEY_PARAMS),
                              .check = check_key};

static const Param PARAMS[] = {
    {PARAM(Morph, targets, LIST, NULL, "Their differences from the undeformed shape are weighted and added"),
     .flags = PARAM_REQUIRED, RANGE(1, 1000), ITEMS(BLOCK, .block = &KEY)},
    {PARAM(Morph, amount, NUMBER, NULL,
           "In place of weights: 0 is its own shape, 1 the first target, 2 the second, ...")},
    DEFORMER_PARAMS(NULL),
};

static bool check(const void *values, Complaint *complaint) {
    const Morph *morph = values;
    const MorphKey *keys = morph->targets.items;
    for (size_t i = 0; i < morph->targets.count; i++) {
        char key[sizeof complaint->key];
        snprintf(key, sizeof key, "targets[%zu].weight", i);
        if (!isnan(morph->amount) && !isnan(keys[i].weight))
            return param_complain(complaint, key, "\"amount\" sets all the weights; remove it or this");
        if (keys[i].name && morph->common.within)
            return param_complain(complaint, "within", "a model's own targets act as a whole; remove this");
    }
    return true;
}

const DeformerType DEFORMER_MORPH = {
    {"morph", "Blends it with other shapes", PARAM_TABLE(Morph, PARAMS), .check = check}};

double morph_weight(const Morph *morph, size_t target) {
    const double weight = ((const MorphKey *)morph->targets.items)[target].weight;
    if (isnan(morph->amount))
        return scalar_or(weight, 1);
    // Past either end it carries on, so that an ease may overshoot.
    const double span = scalar_clamp(floor(morph->amount), 0, (double)morph->targets.count - 1);
    return (double)target == span       ? morph->amount - span
           : (double)target + 1 == span ? 1 - (morph->amount - span)
                                        : 0;
}

typedef struct Summing {
    const Float3 *start;
    const MorphTerm *terms;
    size_t term_count;
    Float3 *result;
} Summing;

static void sum_span(void *context, size_t first, size_t end) {
    const Summing *job = context;
    for (size_t i = first; i < end; i++) {
        Vec3 sum = vec3_from_float(job->start[i]);
        for (const MorphTerm *term = job->terms; term < job->terms + job->term_count; term++)
            sum = vec3_add_scaled(sum, vec3_from_float(term->offsets[i]), term->weight);
        job->result[i] = vec3_to_float(sum);
    }
}

void morph_sum(const Float3 *start, const MorphTerm *terms, size_t term_count, Float3 *result, size_t count,
               Pool *pool) {
    spans_for(pool, count, sum_span, &(Summing){start, terms, term_count, result});
}

typedef struct Projecting {
    const Mesh *mesh;
    Solid solid;
    Affine mesh_from_target, target_from_mesh;
    Bounds from, to;
    Float3 *offsets;
} Projecting;

// A ray that misses leaves NaN.
static void project_span(void *context, size_t first, size_t end) {
    const Projecting *job = context;
    const Vec3 size = vec3_max(bounds_size(job->from), vec3_all(1e-30)), new_size = bounds_size(job->to);
    const Vec3 ratio = vec3_div(new_size, size);
    for (size_t i = first; i < end; i++) {
        const Vec3 point = vec3_from_float(job->mesh->positions[i]);
        Vec3 outward = vec3_normalize(vec3_mul(vec3_sub(point, bounds_center(job->from)), ratio));
        outward = vec3_length(outward) > 0 ? outward : (Vec3){0, 1, 0};
        Crossing crossing = {.t = NAN};
        // It comes in from outside. One that only grazes a tip or an edge tries again, a hair aside.
        Line line;
        for (int attempt = 0; attempt < 3; attempt++) {
            const Vec3 inward =
                vec3_add_scaled(vec3_scale(outward, -1), (Vec3){0.3, 0.5, 0.7}, attempt * attempt * 1e-6);
            line = (Line){affine_point(&job->target_from_mesh, vec3_add_scaled(bounds_center(job->to), inward,
                                                                               -vec3_length(new_size))),
                          affine_vector(&job->target_from_mesh, inward)};
            if (job->solid.type->cross(job->solid.data, &line, 0, vec3_length(new_size), &crossing, 1))
                break;
            crossing.t = NAN;
        }
        job->offsets[i] =
            vec3_to_float(vec3_sub(affine_point(&job->mesh_from_target, line_at(&line, crossing.t)), point));
    }
}

bool morph_project(const Mesh *mesh, const Geometry *target, const Affine *mesh_from_target, Float3 *offsets,
                   Pool *pool, Error *error) {
    const Affine identity = affine_identity();
    Projecting job = {.mesh = mesh,
                      .mesh_from_target = *mesh_from_target,
                      .from = mesh_bounds(mesh, &identity),
                      .to = geometry_bounds(target, mesh_from_target),
                      .offsets = offsets};
    if (!mesh->triangle_count || bounds_is_empty(job.to) ||
        !affine_invert(mesh_from_target, &job.target_from_mesh))
        return error_input(error, "both shapes need a surface and a size, unless their vertices match");
    if (!geometry_as_solid(target, &job.solid, error)) {
        error_prefix(error, "its vertices do not match the object's, so it must be a solid: ");
        return false;
    }
    spans_for(pool, mesh->vertex_count, project_span, &job);
    job.solid.type->release(job.solid.data);
    for (size_t i = 0; i < mesh->vertex_count; i++)
        if (isnan(offsets[i].x))
            return error_input(
                error, "its vertices do not match the object's, and it does not surround its own middle; use "
                       "a mesh with matching vertices, or blend them as \"metaballs\"");
    return true;
}
