// Makes the drawn strands from the guides, and styles them.
#include "physics/strands/hair.h"

#include "math/random.h"
#include "physics/strands/spline.h"

enum { STRANDS_PER_TASK = 256, VERTICES_PER_TURN = 8, MOST_VERTICES = 256 };

typedef struct Drawing {
    const Hair *hair;
    const HairParams *params;
    size_t vertices;
    Affine *frames; // of the guides, at this moment
    Vec3 *samples;  // `vertices` along each guide, from its root
    Geometry *geometry;
} Drawing;

size_t hair_drawn_vertices(const HairParams *params) {
    return 1 + (size_t)scalar_max(2 * params->segments, ceil(VERTICES_PER_TURN * params->turns));
}

// Where the hair parts, a strand must go with one side, and not through the head between them.
static void weigh_guides(const Drawing *drawing, const Strand *strand, double *weights) {
    const Vec3 *tips = drawing->samples + drawing->vertices - 1;
    double sum = 0;
    for (int k = 0; k < HAIR_GUIDES_PER_STRAND; k++) {
        const double apart = vec3_distance(tips[strand->guides[k] * drawing->vertices],
                                           tips[strand->guides[0] * drawing->vertices]) /
                             (0.25 * drawing->params->length);
        sum += weights[k] = strand->weights[k] / (1 + apart * apart * apart * apart);
    }
    for (int k = 0; k < HAIR_GUIDES_PER_STRAND; k++)
        weights[k] /= sum;
}

static void follow_guides(const Drawing *drawing, const Strand *strand, double share_of_length,
                          Vec3 *points) {
    double weights[HAIR_GUIDES_PER_STRAND];
    weigh_guides(drawing, strand, weights);
    Vec3 root = {0};
    double total = 0;
    for (int k = 0; k < HAIR_GUIDES_PER_STRAND; k++) {
        const Vec3 seen =
            affine_point(&drawing->frames[strand->guides[k]], vec3_from_float(strand->roots[k]));
        total += strand->weights[k];
        root = vec3_lerp(root, seen, strand->weights[k] / total);
    }
    const size_t last = drawing->vertices - 1;
    for (size_t i = 0; i <= last; i++) {
        const double place = share_of_length * (double)i;
        const size_t below = place < (double)last ? (size_t)place : last - 1;
        Vec3 point = root, lead = drawing->frames[strand->guides[0]].origin;
        for (int k = 0; k < HAIR_GUIDES_PER_STRAND; k++) {
            const Vec3 *samples = drawing->samples + strand->guides[k] * drawing->vertices + below;
            const Vec3 offset = vec3_lerp(samples[0], samples[1], place - (double)below);
            point = vec3_add_scaled(point, offset, weights[k]);
            lead = k == 0 ? vec3_add(lead, offset) : lead;
        }
        points[i] = vec3_lerp(point, lead, drawing->params->clump * place / (double)last);
    }
}

static void draw_strand(const Drawing *drawing, size_t number) {
    const HairParams *params = drawing->params;
    const Strand *strand = &drawing->hair->strands[number];
    Random random = {hash_combine(drawing->hair->seed, number)};
    Random of_lock = {hash_combine(~drawing->hair->seed, strand->guides[0])};
    const double share_of_length = 1 - 0.98 * params->vary * random_unit(&random);
    const double shade = 1 - params->mottle * random_unit(&random);
    const double phase = 360 * random_unit(&of_lock) + 60 * random_unit(&random);
    const Vec3 stray =
        vec3_scale(random_direction(&random), params->frizz * params->length * share_of_length);
    Vec3 points[MOST_VERTICES];
    follow_guides(drawing, strand, share_of_length, points);
    Vec3 across = drawing->frames[strand->guides[0]].x, tangent = {0}; // carried along without twisting
    Geometry *geometry = drawing->geometry;
    for (size_t i = 0, vertex = number * drawing->vertices; i < drawing->vertices; i++, vertex++) {
        const double along = (double)i / (double)(drawing->vertices - 1);
        tangent = i + 1 < drawing->vertices ? vec3_normalize(vec3_sub(points[i + 1], points[i])) : tangent;
        across = vec3_normalize(vec3_across(across, tangent));
        Vec2 offset = {stray.x * along * (0.3 + 0.7 * along), stray.y * along * (0.3 + 0.7 * along)};
        if (params->curl > 0) {
            double sine, cosine;
            scalar_sincos_degrees(phase + 360 * params->turns * share_of_length * along, &sine, &cosine);
            const double radius = params->curl * scalar_min(4 * along, 1);
            offset = (Vec2){offset.x + radius * cosine, offset.y + radius * sine};
        }
        geometry->mesh.positions[vertex] = vec3_to_float(vec3_add_scaled(
            vec3_add_scaled(points[i], across, offset.x), vec3_cross(tangent, across), offset.y));
        geometry->mesh.uvs[vertex] = strand->uv;
        geometry->mesh.colors[vertex] =
            vec3_to_float(vec3_scale(vec3_lerp(params->root_color, params->tip_color, along), shade));
        geometry->radii[vertex] = (float)(params->radius * scalar_lerp(1, params->taper, along * along));
    }
}

static void draw_task(void *context, size_t task, int worker) {
    (void)worker;
    const Drawing *drawing = context;
    for (size_t i = task * STRANDS_PER_TASK;
         i < (task + 1) * STRANDS_PER_TASK && i < drawing->hair->strand_count; i++)
        draw_strand(drawing, i);
}

void hair_draw(const void *simulator, const Moment *moment, Geometry *geometry) {
    const Hair *hair = simulator;
    const size_t vertices = hair_drawn_vertices(moment->values);
    Drawing drawing = {hair,
                       moment->values,
                       vertices,
                       memory_zeroed(hair->guide_count, sizeof(Affine)),
                       memory_zeroed(hair->guide_count * vertices, sizeof(Vec3)),
                       geometry};
    for (size_t g = 0; g < hair->guide_count; g++) {
        Vec3 *samples = drawing.samples + g * vertices;
        spline_sample(&hair->elastic, g * hair->points_per_guide + 1, hair->points_per_guide - 1,
                      moment->share, samples, vertices);
        drawing.frames[g] = frame_lerp(&hair->earlier_frames[g], &hair->frames[g], moment->share);
        drawing.frames[g].origin = samples[0];
        for (size_t i = 0; i < vertices; i++)
            samples[i] = vec3_sub(samples[i], drawing.frames[g].origin);
    }
    spline_allocate(geometry, hair->strand_count, vertices);
    geometry->mesh.colors = memory_zeroed(geometry->mesh.vertex_count, sizeof(Float3));
    geometry->radii = memory_zeroed(geometry->mesh.vertex_count, sizeof(float));
    pool_for(moment->pool, (hair->strand_count + STRANDS_PER_TASK - 1) / STRANDS_PER_TASK, draw_task,
             &drawing);
    free(drawing.frames);
    free(drawing.samples);
}
