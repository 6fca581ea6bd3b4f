// Where hair grows, and which guides each strand follows.
#include "physics/strands/hair.h"

#include "math/random.h"
#include "math/running_sums.h"
#include "physics/neighbours.h"

// It gives up when fewer than one try in so many lands where hair may grow.
enum { TRIES_PER_ROOT = 2000 };
#define STEEPEST_LEAN 3.0 // a tangent; any flatter, and the first segment would touch the surface

typedef struct Field {
    const Mesh *mesh;
    double *areas; // of the triangles up to and including each
    Vec3 facing;
    double least_cosine;
    const Prop *inside;
    size_t tries, roots;
} Field;

static Vec3 normal_at(const Mesh *mesh, Anchor anchor) {
    return vec3_normalize(mesh->normals ? anchor_blend(mesh, mesh->normals, anchor)
                                        : mesh_face_vector(mesh, anchor.triangle));
}

// Takes three numbers from 0 to 1 to a place, evenly by area, and says whether hair may grow there.
static bool try_root(Field *field, Vec3 choice, Anchor *anchor) {
    const Mesh *mesh = field->mesh;
    const size_t triangle = running_sums_pick(field->areas, mesh->triangle_count, choice.x);
    const double reach = sqrt(choice.y);
    *anchor = (Anchor){(uint32_t)triangle, (float)(reach * choice.z), (float)(reach * (1 - choice.z))};
    const bool fertile =
        vec3_dot(normal_at(mesh, *anchor), field->facing) >= field->least_cosine &&
        (!field->inside || prop_contains(field->inside, anchor_blend(mesh, mesh->positions, *anchor), 1));
    field->tries++;
    field->roots += fertile;
    return fertile;
}

// The guides follow Roberts's R3 sequence, which spreads them more evenly than chance would.
static bool plant_guides(Hair *hair, Field *field, Vec3 comb, Random *random) {
    static const Vec3 STRIDE = {0.8191725133961644, 0.6710436067037892, 0.5497004779019702};
    Vec3 choice = vec3_abs(random_in_cube(random, 1));
    while (field->roots < hair->guide_count) {
        if (field->tries > TRIES_PER_ROOT * (field->roots + 10))
            return false;
        choice = vec3_add(choice, STRIDE);
        choice = vec3_sub(choice, (Vec3){floor(choice.x), floor(choice.y), floor(choice.z)});
        Guide *guide = &hair->guides[field->roots];
        Affine *frame = &hair->frames[field->roots];
        if (!try_root(field, choice, &guide->anchor))
            continue;
        *frame = anchor_frame(field->mesh, guide->anchor);
        const Vec3 normal = normal_at(field->mesh, guide->anchor);
        const Vec3 lean = vec3_across(comb, normal);
        // A strand that stood exactly upright would balance there, however limp.
        const Vec3 upright =
            vec3_add_scaled(normal, random_direction(random), hair->guide_count > 1 ? 0.03 : 0);
        const Vec3 direction =
            vec3_add_scaled(upright, vec3_normalize(lean), scalar_min(vec3_length(lean), STEEPEST_LEAN));
        guide->direction = frame_local(frame, vec3_normalize(direction));
    }
    return true;
}

typedef struct Nearest {
    uint32_t guides[HAIR_GUIDES_PER_STRAND];
    double costs[HAIR_GUIDES_PER_STRAND];
} Nearest;

// A guide that faces another way, as on the back of an ear, counts as farther.
static void offer(Nearest *nearest, const Hair *hair, uint32_t guide, Vec3 root, Vec3 normal) {
    const Vec3 gap = vec3_sub(hair->frames[guide].origin, root);
    const double turned = 3 - 2 * vec3_dot(hair->frames[guide].y, normal);
    double cost = (vec3_dot(gap, gap) + 1e-6 * hair->spacing * hair->spacing) * turned * turned;
    for (int k = 0; k < HAIR_GUIDES_PER_STRAND; k++) {
        if (cost < nearest->costs[k]) {
            const Nearest was = *nearest;
            nearest->costs[k] = cost, nearest->guides[k] = guide;
            cost = was.costs[k], guide = was.guides[k];
        }
    }
}

static Strand plant_strand(const Hair *hair, const Mesh *mesh, const Neighbours *grid, Anchor anchor) {
    const Vec3 root = anchor_blend(mesh, mesh->positions, anchor), normal = normal_at(mesh, anchor);
    Nearest nearest = {.costs = {INFINITY, INFINITY, INFINITY}};
    NeighbourRun runs[NEIGHBOUR_RUNS];
    for (int run = neighbours_runs(grid, vec3_to_float(root), runs); run-- > 0;)
        for (uint32_t i = runs[run].first; i < runs[run].end; i++)
            offer(&nearest, hair, grid->order.items[i], root, normal);
    if (nearest.costs[0] > 4 * hair->spacing * hair->spacing) {
        nearest = (Nearest){.costs = {INFINITY, INFINITY, INFINITY}};
        for (uint32_t i = 0; i < hair->guide_count; i++)
            offer(&nearest, hair, i, root, normal);
    }
    Strand strand = {0};
    for (int k = 0; k < HAIR_GUIDES_PER_STRAND; k++) {
        const Affine *frame = &hair->frames[nearest.guides[k]];
        strand.guides[k] = nearest.guides[k];
        strand.weights[k] = (float)(nearest.costs[0] / nearest.costs[k]);
        strand.roots[k] = vec3_to_float(frame_local_point(frame, root));
    }
    const float weights[] = {1 - anchor.u - anchor.v, anchor.u, anchor.v};
    for (int k = 0; k < 3 && mesh->uvs; k++) {
        const Float2 uv = mesh->uvs[mesh->triangles[anchor.triangle].corners[k]];
        strand.uv = (Float2){strand.uv.x + weights[k] * uv.x, strand.uv.y + weights[k] * uv.y};
    }
    return strand;
}

// The first strands stand where the guides do.
static void plant_strands(Hair *hair, Field *field, Random *random, Pool *pool) {
    Float3 *roots = memory_zeroed(hair->guide_count, sizeof *roots);
    for (size_t i = 0; i < hair->guide_count; i++)
        roots[i] = vec3_to_float(hair->frames[i].origin);
    Neighbours grid = {0};
    neighbours_build(&grid, roots, hair->guide_count, 2 * hair->spacing, pool);
    hair->strands = memory_zeroed(hair->strand_count, sizeof *hair->strands);
    for (size_t i = 0; i < hair->strand_count; i++) {
        Anchor anchor = hair->guides[i % hair->guide_count].anchor, tried;
        for (int tries = 0; i >= hair->guide_count && tries < 10 * TRIES_PER_ROOT; tries++) {
            if (try_root(field, vec3_abs(random_in_cube(random, 1)), &tried)) {
                anchor = tried;
                break;
            }
        }
        hair->strands[i] = plant_strand(hair, field->mesh, &grid, anchor);
    }
    neighbours_free(&grid);
    free(roots);
}

bool hair_plant(Hair *hair, const Mesh *mesh, const Setup *setup, Complaint *complaint) {
    const HairParams *params = setup->values;
    const Affine *frame = &hair->elastic.host->frame.after;
    Field field = {mesh, memory_zeroed(mesh->triangle_count, sizeof(double)),
                   vec3_normalize(affine_vector(frame, params->facing)),
                   scalar_cos(scalar_radians(params->angle)) - 1e-6,
                   setup->watch(setup, params->inside, true)};
    double area = 0;
    for (size_t i = 0; i < mesh->triangle_count; i++)
        field.areas[i] = area += vec3_length(mesh_face_vector(mesh, i)) / 2;
    hair->guides = memory_zeroed(hair->guide_count, sizeof *hair->guides);
    hair->frames = memory_zeroed(hair->guide_count, sizeof *hair->frames);
    Random random = {setup->seed};
    const Vec3 comb =
        vec3_scale(vec3_normalize(affine_vector(frame, params->comb)), vec3_length(params->comb));
    const bool planted = plant_guides(hair, &field, comb, &random);
    if (planted) {
        hair->spacing = sqrt(area / (double)field.tries);
        plant_strands(hair, &field, &random, setup->pool);
    }
    free(field.areas);
    return planted || param_complain(complaint, field.inside ? "inside" : "angle",
                                     "this leaves next to none of the surface to grow on; widen it");
}
