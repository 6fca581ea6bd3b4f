// Free-form deformation (Sederberg and Parry, 1986). Both bases reproduce a straight line, so the warp is the
// point plus a blend of the control points' offsets.
#include "anim/deformer.h"

#include <stdio.h>

enum { MOST_DIVISIONS = 64 };

typedef enum { BASIS_BERNSTEIN, BASIS_BSPLINE } Basis;

typedef struct ControlOffset {
    List index; // of ints
    Vec3 value;
} ControlOffset;

typedef struct Ffd {
    Deformer common;
    List bounds, divisions, offsets;
    int basis;
    double falloff;
} Ffd;

static const Param OFFSET_PARAMS[] = {
    {PARAM(ControlOffset, index, LIST, NULL,
           "Which control point: a number from 0 for each of the divisions"),
     .flags = PARAM_REQUIRED, RANGE(2, 3), ITEMS(INT, RANGE(0, MOST_DIVISIONS))},
    {PARAM(ControlOffset, value, VEC3, NULL, "How far it is moved"), .flags = PARAM_REQUIRED, .unit = "m"},
};

static const ParamType OFFSET = {"lattice_offset", "A control point that is moved",
                                 PARAM_TABLE(ControlOffset, OFFSET_PARAMS)};

static const Param PARAMS[] = {
    {PARAM(Ffd, bounds, LIST, NULL,
           "The lowest and highest corner of the lattice; by default those of the object"),
     RANGE(2, 2), ITEMS(VEC3, .unit = "m")},
    {PARAM(Ffd, divisions, LIST, "[2, 2, 2]",
           "Cells along x, y and z. A 0, or two numbers, make a flat grid that acts at any depth"),
     RANGE(2, 3), ITEMS(INT, RANGE(0, MOST_DIVISIONS))},
    {PARAM(Ffd, offsets, LIST, "[]", "The control points that are moved"), ITEMS(BLOCK, .block = &OFFSET)},
    {PARAM(Ffd, basis, ENUM, "\"bernstein\"",
           "Whether a control point pulls on all of the lattice, or on the cells nearby"),
     CHOICES("bernstein", "bspline")},
    {PARAM(Ffd, falloff, NUMBER, NULL,
           "How far outside the lattice its sides still pull; by default 0 if it has bounds, and otherwise "
           "endless"),
     NOT_NEGATIVE, .unit = "m"},
    DEFORMER_PARAMS("64"),
};

static bool check(const void *values, Complaint *complaint) {
    const Ffd *ffd = values;
    const Vec3 *corners = ffd->bounds.items;
    if (ffd->bounds.count == 2 && bounds_is_empty((Bounds){corners[0], corners[1]}))
        return param_complain(complaint, "bounds",
                              "the first corner is not below the second; write [min, max]");
    const ControlOffset *offsets = ffd->offsets.items;
    const int *divisions = ffd->divisions.items;
    for (size_t i = 0; i < ffd->offsets.count; i++) {
        const int *index = offsets[i].index.items;
        size_t axis = 0;
        while (axis < offsets[i].index.count && axis < ffd->divisions.count && index[axis] <= divisions[axis])
            axis++;
        if (axis == offsets[i].index.count && axis == ffd->divisions.count)
            continue;
        char key[sizeof complaint->key];
        snprintf(key, sizeof key, "offsets[%zu].index", i);
        if (offsets[i].index.count != ffd->divisions.count)
            return param_complain(complaint, key, "\"divisions\" has %zu numbers; give as many here",
                                  ffd->divisions.count);
        return param_complain(
            complaint, key,
            "%d is past the last control point; with these \"divisions\" they run from 0 to %d", index[axis],
            divisions[axis]);
    }
    return true;
}

typedef struct Pull {
    int index[3];
    Vec3 offset;
} Pull;

typedef struct Lattice {
    Basis basis;
    int divisions[3];
    double min[3], size[3], margin, falloff;
    double choose[3][MOST_DIVISIONS + 1]; // binomial coefficients
    const Pull *pulls;
    size_t pull_count;
    // All the offsets, if looking at those nearby is quicker than going through the pulls; or NULL.
    const Vec3 *grid;
} Lattice;

static size_t grid_place(const Lattice *lattice, int i, int j, int k) {
    return ((size_t)k * (size_t)(lattice->divisions[1] + 1) + (size_t)j) *
               (size_t)(lattice->divisions[0] + 1) +
           (size_t)i;
}

// Two numbers leave out the axis along which the bounds are thinnest.
static void expand(List numbers, Vec3 size, int out[3]) {
    const int flat = numbers.count == 3                     ? -1
                     : size.z <= size.x && size.z <= size.y ? 2
                     : size.y <= size.x                     ? 1
                                                            : 0;
    const int *next = numbers.items;
    for (int axis = 0; axis < 3; axis++)
        out[axis] = axis == flat ? 0 : *next++;
}

static const void *prepare(const WarpInput *input, Arena *arena, Complaint *complaint) {
    (void)complaint;
    const Ffd *ffd = input->values;
    const Vec3 *corners = ffd->bounds.items;
    const Bounds bounds = ffd->bounds.count ? (Bounds){corners[0], corners[1]} : input->bounds;
    Lattice *lattice = arena_alloc(arena, 1, sizeof *lattice);
    *lattice = (Lattice){.basis = ffd->basis,
                         .margin = warp_margin(input->bounds),
                         .falloff = !isnan(ffd->falloff) ? ffd->falloff
                                    : ffd->bounds.count  ? 0
                                                         : INFINITY,
                         .pull_count = ffd->offsets.count};
    expand(ffd->divisions, bounds_size(bounds), lattice->divisions);
    size_t nearby = 1;
    for (int axis = 0; axis < 3; axis++) {
        const int divisions = lattice->divisions[axis];
        lattice->min[axis] = vec3_axis(bounds.min, axis);
        lattice->size[axis] = vec3_axis(bounds_size(bounds), axis);
        lattice->choose[axis][0] = 1;
        for (int i = 1; i <= divisions; i++)
            lattice->choose[axis][i] = lattice->choose[axis][i - 1] * (divisions + 1 - i) / i;
        nearby *= ffd->basis == BASIS_BSPLINE && divisions > 3 ? 4 : (size_t)divisions + 1;
    }
    const ControlOffset *offsets = ffd->offsets.items;
    Pull *pulls = arena_alloc(arena, lattice->pull_count, sizeof *pulls);
    Vec3 *grid = lattice->pull_count > nearby
                     ? arena_alloc(arena, grid_place(lattice, 0, 0, lattice->divisions[2] + 1), sizeof *grid)
                     : NULL;
    for (size_t i = 0; i < lattice->pull_count; i++) {
        expand(offsets[i].index, bounds_size(bounds), pulls[i].index);
        pulls[i].offset = offsets[i].value;
        if (grid) {
            Vec3 *point = &grid[grid_place(lattice, pulls[i].index[0], pulls[i].index[1], pulls[i].index[2])];
            *point = vec3_add(*point, offsets[i].value);
        }
    }
    lattice->pulls = pulls;
    lattice->grid = grid;
    return lattice;
}

// The weights of the control points along one axis. Only those from `first` to `last` are filled in.
typedef struct Weights {
    int first, last;
    double of[MOST_DIVISIONS + 1];
} Weights;

static void bernstein(int degree, const double *choose, double u, Weights *weights) {
    weights->first = 0;
    weights->last = degree;
    double rising = 1, falling = 1;
    for (int i = 0; i <= degree; i++, rising *= u)
        weights->of[i] = choose[i] * rising;
    for (int i = degree; i >= 0; i--, falling *= 1 - u)
        weights->of[i] *= falling;
}

// Uniform and cubic. A point beyond each end continues the last step, so that the sides follow their points.
static void bspline(int divisions, double u, Weights *weights) {
    const int cell = (int)scalar_clamp(u * divisions, 0, divisions - 1);
    const double t = u * divisions - cell, s = 1 - t;
    const double before = s * s * s / 6, after = t * t * t / 6;
    double *of = weights->of + cell;
    of[0] = 2.0 / 3 - t * t * (1 - t / 2);
    of[1] = 2.0 / 3 - s * s * (1 - s / 2);
    weights->first = cell > 0 ? cell - 1 : 0;
    weights->last = cell + 1 < divisions ? cell + 2 : divisions;
    if (cell > 0)
        of[-1] = before;
    else
        of[0] += 2 * before, of[1] -= before;
    if (cell + 1 < divisions)
        of[2] = after;
    else
        of[1] += 2 * after, of[0] -= after;
}

static inline double weight_of(const Weights *weights, int index) {
    return index >= weights->first && index <= weights->last ? weights->of[index] : 0;
}

static Vec3 blend(const Lattice *lattice, const Weights weights[3]) {
    Vec3 sum = vec3_all(0);
    if (!lattice->grid) {
        for (const Pull *pull = lattice->pulls; pull < lattice->pulls + lattice->pull_count; pull++)
            sum = vec3_add_scaled(sum, pull->offset,
                                  weight_of(&weights[0], pull->index[0]) *
                                      weight_of(&weights[1], pull->index[1]) *
                                      weight_of(&weights[2], pull->index[2]));
        return sum;
    }
    for (int k = weights[2].first; k <= weights[2].last; k++)
        for (int j = weights[1].first; j <= weights[1].last; j++)
            for (int i = weights[0].first; i <= weights[0].last; i++)
                sum = vec3_add_scaled(sum, lattice->grid[grid_place(lattice, i, j, k)],
                                      weights[0].of[i] * weights[1].of[j] * weights[2].of[k]);
    return sum;
}

static Vec3 move(const void *prepared, Vec3 point) {
    const Lattice *lattice = prepared;
    Weights weights[3];
    double outside = 0;
    for (int axis = 0; axis < 3; axis++) {
        const int divisions = lattice->divisions[axis];
        const double size = lattice->size[axis], along = vec3_axis(point, axis) - lattice->min[axis];
        const double inside = scalar_clamp(along, -lattice->margin, size + lattice->margin);
        const double u = size > lattice->margin ? inside / size : 0.5;
        outside += divisions ? (along - inside) * (along - inside) : 0;
        if (lattice->basis == BASIS_BSPLINE && divisions)
            bspline(divisions, u, &weights[axis]);
        else
            bernstein(divisions, lattice->choose[axis], u, &weights[axis]);
    }
    const double near = outside > 0 ? scalar_max(1 - sqrt(outside) / lattice->falloff, 0) : 1;
    return near > 0 ? vec3_add_scaled(point, blend(lattice, weights), scalar_smoothstep(near)) : point;
}

const DeformerType DEFORMER_FFD = {{"ffd", "Moves the control points of a lattice, and the shape with them",
                                    PARAM_TABLE(Ffd, PARAMS), .check = check},
                                   prepare,
                                   move};
