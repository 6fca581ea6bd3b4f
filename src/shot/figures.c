// The stage is set to the shutter's close and middle, and to more times between if a figure needs them. Each
// round ends at the opening, whose geometry stays with the shape; that of the other times is taken from it.
#include "shot/figures.h"

#include "base/hash.h"
#include "base/table.h"

// Steps are doubled only while all samples together stay below this many vertices, triangles and copies.
enum { MOST_SAMPLED = 1 << 23 };

typedef struct Sample {
    Geometry geometry;
    uint64_t signature;
} Sample;

// A shape that sits for its figure.
typedef struct Sitter {
    int node; // one that has it
    Shape *shape;
    size_t seen;     // the shape's version when it was last looked at
    bool changing;   // in this shutter
    bool carried;    // when last seen; a simulator is then spared drawing the other times
    Sample *samples; // by sixteenths of the shutter; NULL until it first changes
    Figure figure;
    size_t made_from; // the version, or 0 if the figure holds for one shutter only
    bool made;        // for this shutter
} Sitter;

static void list_sitters(Figures *figures, const Stage *stage) {
    const size_t count = stage->scene->nodes.count;
    figures->of_node = memory_zeroed(count, sizeof(int));
    Table known = {0};
    for (size_t i = 0; i < count; i++) {
        Shape *shape = stage_shape(stage, (int)i);
        int *slot =
            shape ? table_slot(&known, &(uintptr_t){(uintptr_t)shape}, sizeof(uintptr_t)) : &(int){-1};
        if (shape && *slot == TABLE_ABSENT) {
            *slot = (int)figures->sitters.count;
            ARRAY_PUSH(figures->sitters, (Sitter){(int)i, shape});
        }
        figures->of_node[i] = *slot;
    }
    table_free(&known);
}

static void drop_samples(Sitter *sitter) {
    for (size_t step = 1; sitter->samples && step <= FIGURE_MOST_STEPS; step++)
        geometry_free(&sitter->samples[step].geometry);
}

// A simulator has no signature, and differs at every moment.
static uint64_t signature_of(const Shape *shape) {
    return shape->signature.length ? hash_bytes(shape->signature.bytes, shape->signature.length)
                                   : shape->version;
}

typedef struct Sitting {
    Figures *figures;
    Stage *stage;
    double start;
    bool begun;  // a sample has been taken
    bool missed; // a shape turned out to change only after that
} Sitting;

static bool take_samples(Sitting *sitting, uint32_t sixteenths, Report *report) {
    Figures *figures = sitting->figures;
    const double time = sitting->start + figures->exposure * sixteenths / FIGURE_MOST_STEPS;
    if (!stage_pose_at(sitting->stage, time, sitting->start, report) ||
        !stage_update_shapes(sitting->stage, report))
        return false;
    for (Sitter *sitter = figures->sitters.items; sitter < figures->sitters.items + figures->sitters.count;
         sitter++) {
        if (sixteenths && sitter->carried)
            continue;
        Shape *shape = stage_shape(sitting->stage, sitter->node);
        const bool differs = shape->version != sitter->seen, was_carried = sitter->carried;
        sitter->seen = shape->version;
        sitter->carried = !sixteenths && figure_is_carried(&shape->geometry);
        if (sitter->carried) {
            sitter->changing = false;
            continue;
        }
        sitting->missed |= (differs || was_carried) && !sitter->changing && sitting->begun;
        sitter->changing |= differs || was_carried;
        if (!sitter->changing)
            continue;
        if (!sitter->samples)
            sitter->samples = memory_zeroed(FIGURE_MOST_STEPS + 1, sizeof(Sample));
        sitter->samples[sixteenths].signature = signature_of(shape);
        if (sixteenths)
            sitter->samples[sixteenths].geometry = shape_take_geometry(shape);
    }
    sitting->begun = true;
    return true;
}

static Samples samples_of(const Figures *figures, const Sitter *sitter) {
    Samples samples = {{&sitter->shape->geometry},
                       .step_count = sitter->changing ? figures->step_count : 0,
                       .exposure = figures->exposure};
    for (uint32_t step = 0; samples.step_count && step <= samples.step_count; step++) {
        const Sample *sample = &sitter->samples[step * FIGURE_MOST_STEPS / samples.step_count];
        samples.signatures[step] = sample->signature;
        if (step)
            samples.at[step] = &sample->geometry;
    }
    return samples;
}

static bool is_unchanged(const Samples *samples) {
    bool same = true;
    for (uint32_t step = 1; step <= samples->step_count; step++)
        same &= samples->signatures[step] == samples->signatures[0];
    return same;
}

// What a solid is made of is built again with it.
static size_t weight_of(const Figures *figures, const Scene *scene, const Sitter *sitter) {
    const int end = sitter->shape->geometry.kind == GEOMETRY_SOLID ? scene->nodes.items[sitter->node].end
                                                                   : sitter->node + 1;
    size_t weight = 0;
    for (int node = sitter->node; node < end; node++) {
        if (figures->of_node[node] < 0)
            continue;
        const Geometry *geometry = &figures->sitters.items[figures->of_node[node]].shape->geometry;
        weight += geometry->mesh.vertex_count + geometry->mesh.triangle_count + geometry->copies.count;
    }
    return weight;
}

static bool wants_steps(const Figures *figures, const Scene *scene) {
    size_t weight = 0;
    for (size_t i = 0; i < figures->sitters.count; i++) {
        const Samples samples = samples_of(figures, &figures->sitters.items[i]);
        weight += is_unchanged(&samples) ? 0 : weight_of(figures, scene, &figures->sitters.items[i]);
    }
    bool wanted = false;
    for (size_t i = 0;
         !wanted && 2 * figures->step_count * weight <= MOST_SAMPLED && i < figures->sitters.count; i++) {
        const Samples samples = samples_of(figures, &figures->sitters.items[i]);
        wanted = figure_wants_steps(&samples);
    }
    return wanted && figures->step_count < FIGURE_MOST_STEPS;
}

static bool sit(Sitting *sitting, Report *report) {
    Figures *figures = sitting->figures;
    bool sound = take_samples(sitting, FIGURE_MOST_STEPS, report);
    figures->step_count = 1;
    do {
        figures->step_count *= 2;
        const uint32_t stride = FIGURE_MOST_STEPS / figures->step_count;
        for (uint32_t sixteenths = stride; sound && sixteenths < FIGURE_MOST_STEPS; sixteenths += 2 * stride)
            sound = take_samples(sitting, sixteenths, report);
        sound = sound && take_samples(sitting, 0, report);
    } while (sound && !sitting->missed && wants_steps(figures, sitting->stage->scene));
    return sound;
}

bool figures_sample(Figures *figures, Stage *stage, double exposure, Report *report) {
    if ((!figures->of_node || exposure == 0) && !stage_update_shapes(stage, report))
        return false;
    if (!figures->of_node)
        list_sitters(figures, stage);
    figures->exposure = exposure;
    for (Sitter *sitter = figures->sitters.items; sitter < figures->sitters.items + figures->sitters.count;
         sitter++) {
        sitter->seen = sitter->shape->version;
        sitter->changing = sitter->made = false;
    }
    for (const double start = stage->time;;) {
        for (size_t i = 0; i < figures->sitters.count; i++)
            drop_samples(&figures->sitters.items[i]);
        if (exposure == 0)
            return true;
        Sitting sitting = {figures, stage, start};
        if (!sit(&sitting, report))
            return false;
        if (!sitting.missed)
            return true;
    }
}

const Figure *figures_get(Figures *figures, int node, Accelerator accelerator, Pool *pool) {
    Sitter *sitter = &figures->sitters.items[figures->of_node[node]];
    const bool moves = sitter->changing || (sitter->shape->geometry.velocities && figures->exposure != 0);
    if (!sitter->made && (moves || sitter->made_from != sitter->shape->version || !sitter->made_from)) {
        Samples samples = samples_of(figures, sitter);
        samples.step_count = is_unchanged(&samples) ? 0 : samples.step_count;
        figure_make(&sitter->figure, &samples, accelerator, pool);
        sitter->made_from = moves ? 0 : sitter->shape->version;
        figures->builds++;
    }
    sitter->made = true;
    return &sitter->figure;
}

void figures_free(Figures *figures) {
    for (size_t i = 0; i < figures->sitters.count; i++) {
        drop_samples(&figures->sitters.items[i]);
        free(figures->sitters.items[i].samples);
        figure_free(&figures->sitters.items[i].figure);
    }
    free(figures->sitters.items);
    free(figures->of_node);
    *figures = (Figures){0};
}
