#include "accel/curves.h"
#include "render/first_hits.h"
#include "render/workers.h"

enum {
    SAMPLE_BITS = 6, // first hits need no more samples than these can number
    FILTERED = 1 << PASS_NORMAL | 1 << PASS_ALBEDO,
};

static FirstHitStage *const STAGES[] = ISA_VERSIONS(first_hits);

// A point that moves with the site: on the triangle, or at the centre of the ball that touches it.
static Vec3 anchor(const Part *part, const Site *site, uint32_t step) {
    const Phase phase = {step, 0};
    if (part->kind == PART_SPHERES)
        return vec3_from_float(part_position_at(part, (size_t)site->primitive, phase));
    if (part->kind == PART_CURVES) {
        const Segment segment = curves_segment(part, (size_t)site->primitive, phase);
        return vec3_lerp(segment.ends[0], segment.ends[1], site->u);
    }
    Float3 corners[3];
    part_triangle_at(part, (size_t)site->primitive, phase, corners);
    const Vec3 a = vec3_from_float(corners[0]);
    return vec3_add_scaled(vec3_add_scaled(a, vec3_sub(vec3_from_float(corners[1]), a), site->u),
                           vec3_sub(vec3_from_float(corners[2]), a), site->v);
}

static Vec3 point_at_close(const World *world, const Site *site, Vec3 point) {
    const Instance *instance = &world->instances.items[site->instance];
    const Part *part = instance->part;
    const Affine opening = affine_from_float(&instance->world_from_local);
    const Affine close =
        instance->step_count
            ? affine_from_float(&world->poses.items[instance->first_pose + instance->step_count])
            : opening;
    Affine inverse;
    if (instance->step_count && affine_invert(&opening, &inverse))
        point = affine_point(&close, affine_point(&inverse, point));
    if (part->step_count)
        point = vec3_add(point, affine_vector(&close, vec3_sub(anchor(part, site, part->step_count),
                                                               anchor(part, site, 0))));
    return point;
}

Float3 passes_motion(const FrameJob *job, const Site *site, Vec3 point) {
    const Snapshot *snapshot = job->snapshot;
    const CameraView *opening = &snapshot->camera,
                     *close = snapshot->camera_path.count
                                  ? &snapshot->camera_path.items[snapshot->camera_path.count - 1]
                                  : opening;
    Vec3 before = point, after = point;
    if (site->instance != NO_HIT) {
        before = vec3_sub(point, vec3_from_float(opening->position));
        after = vec3_sub(point_at_close(&snapshot->world, site, point), vec3_from_float(close->position));
    } else if (opening->projection == PROJECTION_ORTHOGRAPHIC) {
        return (Float3){0};
    }
    Vec2 from, to;
    if (!camera_project(opening, before, &from) || !camera_project(close, after, &to))
        return (Float3){0};
    double across = to.x - from.x;
    if (opening->projection == PROJECTION_PANORAMA) // the short way round
        across -= 2 * round(across / 2);
    const double farthest = 1e9;
    return vec3_to_float((Vec3){scalar_clamp(across * job->image->width / 2, -farthest, farthest),
                                scalar_clamp((from.y - to.y) * job->image->height / 2, -farthest, farthest),
                                0});
}

typedef struct Drawing {
    FrameJob job;
    Workers workers;
    Window window;
    int samples;
    unsigned wanted;
    Passes *passes;
} Drawing;

static void draw_run(void *context, size_t run, int worker) {
    Drawing *drawing = context;
    Batch *batch = workers_batch(&drawing->workers, worker);
    const Window window = drawing->window;
    const size_t first = run * BATCH_SIZE, left = (size_t)window.width * (size_t)window.height - first;
    batch->count = left < BATCH_SIZE ? left : BATCH_SIZE;
    FirstHits target = {.weight = 1 / (float)drawing->samples};
    for (int pass = 0; pass < PASS_COUNT; pass++)
        target.pixels[pass] =
            drawing->wanted >> pass & 1 ? drawing->passes->images[pass].pixels + first : NULL;
    for (int sample = drawing->wanted & ~FILTERED ? -1 : 0;
         sample < (drawing->wanted & FILTERED ? drawing->samples : 0); sample++) {
        for (size_t i = 0; i < batch->count; i++) {
            batch->x[i] = window.left + (int32_t)((first + i) % (size_t)window.width);
            batch->y[i] = window.top + (int32_t)((first + i) / (size_t)window.width);
            batch->index[i] = sample;
        }
        target.centered = sample < 0;
        STAGES[drawing->workers.isa](&drawing->job, batch, &target);
    }
    batch->count = 0;
}

void passes_draw(const PassRequest *request, unsigned wanted, Passes *passes) {
    if (!wanted)
        return;
    const RenderSettings render = settings_complete(request->render, request->image);
    const int samples = render.spp < 1 << SAMPLE_BITS ? render.spp : 1 << SAMPLE_BITS;
    Drawing drawing = {frame_job(request->snapshot, request->image, &render, request->frame, samples),
                       workers_create(request->pool, request->isa),
                       settings_window(request->image),
                       samples,
                       wanted,
                       passes};
    drawing.job.sample_bits = SAMPLE_BITS;
    for (int pass = 0; pass < PASS_COUNT; pass++) {
        if (wanted >> pass & 1) {
            image_free(&passes->images[pass]);
            passes->images[pass] = image_create(drawing.window.width, drawing.window.height);
        }
    }
    const size_t pixels = (size_t)drawing.window.width * (size_t)drawing.window.height;
    pool_for(request->pool, (pixels + BATCH_SIZE - 1) / BATCH_SIZE, draw_run, &drawing);
    workers_destroy(&drawing.workers);
}

void passes_free(Passes *passes) {
    for (int pass = 0; pass < PASS_COUNT; pass++)
        image_free(&passes->images[pass]);
}
