// Takes the particles' bumps out of a net: moves its vertices a little along their normals, and then blurs
// the normals. Calm, deep liquid gets the most rounds, and drops get none.
#include "physics/grid/channels.h"
#include "physics/liquid/surface.h"

enum { FLATTENING_ROUNDS = 8, BLURRING_ROUNDS = 6, CALM_BLURRING_ROUNDS = 44, VERTICES_PER_TASK = 2048 };
// In spacings.
static const float MOST_FLATTENING = 0.3F;
static const float STRENGTH = 0.7F;

// A vertex that can be smoothed.
typedef struct Knot {
    uint32_t vertex;
    uint32_t beside[6]; // its neighbours in the open, and then the one past the last vertex, whose value is 0
    float share;        // of each neighbour in their mean
} Knot;

// One that has rounds left.
typedef struct Active {
    uint32_t knot;
    float rounds; // in all
} Active;

typedef struct Smoothing {
    const Net *net;
    const Grain *grains;
    size_t woven;
    float amount;
    Pool *pool;
    Channels *positions, *normals, *next;
    Knot *knots;
    Active *active;
    size_t knot_count, active_count;
    int round;
} Smoothing;

static inline bool is_buried(const Smoothing *smoothing, uint32_t vertex) {
    return vertex >= smoothing->woven || smoothing->grains[vertex].buried;
}

// The slope of a triangle that reaches the waterline depends on where the lattice cuts it, and would make the
// open surface flicker. So it counts only where there is no other.
static void find_normals(Smoothing *smoothing) {
    const Channels *positions = smoothing->positions;
    Channels *normals = memset(smoothing->normals, 0, (smoothing->net->vertex_count + 1) * sizeof(Channels));
    for (size_t i = 0; i < smoothing->net->triangle_count; i++) {
        const uint32_t *corners = smoothing->net->triangles[i].corners;
        const bool open = !is_buried(smoothing, corners[0]) && !is_buried(smoothing, corners[1]) &&
                          !is_buried(smoothing, corners[2]);
        const Channels face = channels_cross(positions[corners[1]] - positions[corners[0]],
                                             positions[corners[2]] - positions[corners[0]]) *
                              (open ? 1 : 1e-3F);
        normals[corners[0]] += face, normals[corners[1]] += face, normals[corners[2]] += face;
    }
    for (size_t i = 0; i < smoothing->net->vertex_count; i++) {
        const float squared = channels_dot(normals[i], normals[i]);
        normals[i] = squared > 1e-20F ? normals[i] / sqrtf(squared) : (Channels){0, 1, 0};
    }
}

static void tie_knots(Smoothing *smoothing) {
    const uint32_t nothing = (uint32_t)smoothing->net->vertex_count;
    for (size_t i = 0; i < smoothing->woven; i++) {
        if (smoothing->grains[i].bulk == 0)
            continue;
        Knot *knot = &smoothing->knots[smoothing->knot_count];
        *knot = (Knot){(uint32_t)i};
        int count = 0;
        for (int k = 0; k < 6; k++) {
            const uint32_t other = smoothing->net->vertices[i].beside[k];
            const bool open =
                !smoothing->grains[other == NO_VERTEX ? i : other].buried & (other != NO_VERTEX);
            knot->beside[k] = open ? other : nothing;
            count += open;
        }
        knot->share = 1 / (float)(count + !count);
        smoothing->knot_count += count > 0;
    }
}

LANES_INLINE Channels mean_beside(const Knot *knot, const Channels *values) {
    const uint32_t *beside = knot->beside;
    return (values[beside[0]] + values[beside[1]] + values[beside[2]] +
            (values[beside[3]] + values[beside[4]] + values[beside[5]])) *
           knot->share;
}

LANES_INLINE float strength_of(const Smoothing *smoothing, size_t place) {
    return STRENGTH * float_min(smoothing->active[place].rounds - (float)smoothing->round, 1);
}

static size_t task_end(const Smoothing *smoothing, size_t task) {
    const size_t end = (task + 1) * VERTICES_PER_TASK;
    return end < smoothing->active_count ? end : smoothing->active_count;
}

static void flatten(void *context, size_t task, int worker) {
    (void)worker;
    const Smoothing own = *(const Smoothing *)context;
    for (size_t i = task * VERTICES_PER_TASK, end = task_end(&own, task); i < end; i++) {
        const Knot *knot = &own.knots[own.active[i].knot];
        const Channels position = own.positions[knot->vertex], normal = own.normals[knot->vertex],
                       start = channels_of(own.net->positions[knot->vertex]);
        const float rise =
            strength_of(&own, i) * channels_dot(normal, mean_beside(knot, own.positions) - position);
        const Channels move = position + normal * rise - start;
        own.next[i] = start + move * (MOST_FLATTENING /
                                      vmax(vsqrt(vsplat(channels_dot(move, move))), vsplat(MOST_FLATTENING)));
    }
}

// The waterline takes the normals of the open surface beside it.
static void blur(void *context, size_t task, int worker) {
    (void)worker;
    const Smoothing own = *(const Smoothing *)context;
    for (size_t i = task * VERTICES_PER_TASK, end = task_end(&own, task); i < end; i++) {
        const Knot *knot = &own.knots[own.active[i].knot];
        const Channels normal = own.normals[knot->vertex],
                       mixed = channels_lerp(normal, mean_beside(knot, own.normals), strength_of(&own, i));
        const float squared = channels_dot(mixed, mixed);
        own.next[i] = squared > 0.1F ? mixed / sqrtf(squared) : normal;
    }
}

// The rounds that deep liquid gets in motion and at rest, and the most that any vertex gets.
typedef struct Treatment {
    float moving, calm, most;
    bool spares_buried;
} Treatment;

static void treat(Smoothing *smoothing, PoolTask *task, Channels *values, Treatment treatment) {
    smoothing->active_count = 0;
    for (size_t i = 0; i < smoothing->knot_count; i++) {
        const Grain *grain = &smoothing->grains[smoothing->knots[i].vertex];
        const float rounds =
            float_min(grain->bulk * (treatment.moving + (treatment.calm - treatment.moving) * grain->calm),
                      treatment.most);
        smoothing->active[smoothing->active_count] = (Active){(uint32_t)i, smoothing->amount * rounds};
        smoothing->active_count += !(grain->buried && treatment.spares_buried) && smoothing->amount > 0;
    }
    for (smoothing->round = 0; smoothing->active_count;) {
        const size_t tasks = (smoothing->active_count + VERTICES_PER_TASK - 1) / VERTICES_PER_TASK;
        pool_for(tasks > 4 ? smoothing->pool : NULL, tasks, task, smoothing);
        const float done = (float)++smoothing->round;
        size_t kept = 0;
        for (size_t i = 0; i < smoothing->active_count; i++) {
            const Active active = smoothing->active[kept] = smoothing->active[i];
            values[smoothing->knots[active.knot].vertex] = smoothing->next[i];
            kept += active.rounds > done;
        }
        smoothing->active_count = kept;
    }
}

Float3 *surface_smooth(Net *net, size_t woven, const Grain *grains, double amount, Pool *pool) {
    const size_t count = net->vertex_count;
    Smoothing smoothing = {net,
                           grains,
                           woven,
                           (float)amount,
                           pool,
                           memory_resize(NULL, count + 1, sizeof(Channels)),
                           memory_resize(NULL, count + 1, sizeof(Channels)),
                           memory_resize(NULL, woven, sizeof(Channels)),
                           memory_resize(NULL, woven, sizeof(Knot)),
                           memory_resize(NULL, woven, sizeof(Active))};
    for (size_t i = 0; i < count; i++)
        smoothing.positions[i] = channels_of(net->positions[i]);
    smoothing.positions[count] = vsplat(0);
    tie_knots(&smoothing);
    const float calmest = BLURRING_ROUNDS + CALM_BLURRING_ROUNDS;
    find_normals(&smoothing);
    treat(&smoothing, blur, smoothing.normals, (Treatment){BLURRING_ROUNDS, calmest, BLURRING_ROUNDS / 2.0F});
    treat(&smoothing, flatten, smoothing.positions,
          (Treatment){FLATTENING_ROUNDS / 2.0F, FLATTENING_ROUNDS, FLATTENING_ROUNDS, true});
    find_normals(&smoothing);
    treat(&smoothing, blur, smoothing.normals, (Treatment){BLURRING_ROUNDS, calmest, calmest});

    Float3 *normals = memory_resize(NULL, count, sizeof(Float3));
    for (size_t i = 0; i < count; i++)
        net->positions[i] = channels_xyz(smoothing.positions[i]),
        normals[i] = channels_xyz(smoothing.normals[i]);
    void *arrays[] = {smoothing.positions, smoothing.normals, smoothing.next, smoothing.knots,
                      smoothing.active};
    for (size_t i = 0; i < COUNT_OF(arrays); i++)
        free(arrays[i]);
    return normals;
}
