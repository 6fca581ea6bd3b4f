// Balls that melt together. Each adds strength * (1 - d^2 / R^2)^3 to a field within its reach R, and the
// solid is where the sum passes a threshold. Between the places where a line enters or leaves a reach, the
// field along it is one polynomial of degree 6, whose roots are all found. An octree lists the balls that
// reach each cell, and drops the cells that are wholly inside or outside.
#include "geom/fields/bernstein.h"
#include "geom/fields/cells.h"
#include "geom/fields/crossings.h"
#include "geom/fields/shapes.h"
#include "geom/uv.h"

enum {
    MAX_BALLS = 100000,
    ROOT_SIZE = 1 << 24,
    BOUNDS_CELL = ROOT_SIZE >> 10,
    FEW_BALLS = 3,
    MOST_LISTED = 1 << 25, // over all levels; cells stop dividing here, which costs only speed
    DEGREE = 6,
};

typedef struct Ball {
    Vec3 position;
    double radius, strength;
    Vec3 color;
} Ball;

typedef struct Metaballs {
    List balls;
    double reach;
} Metaballs;

static const Param BALL_PARAMS[] = {
    {PARAM(Ball, position, VEC3, "[0, 0, 0]", "Its centre"), .unit = "m"},
    {PARAM(Ball, radius, NUMBER, "0.5", "Its radius when it is alone and of strength 1"), NOT_NEGATIVE,
     .unit = "m"},
    {PARAM(Ball, strength, NUMBER, "1", "Multiplies its field; a negative ball carves the others")},
    {PARAM(Ball, color, COLOR, "1", "Multiplies the material's colour, and blends as the balls do")},
};

static const ParamType BALL = {"metaball", "One ball of a field", PARAM_TABLE(Ball, BALL_PARAMS)};

static const Param PARAMS[] = {
    {PARAM(Metaballs, balls, LIST, "[{\"position\": [-0.6, 0, 0]}, {\"position\": [0.6, 0, 0]}]",
           "The balls whose fields add up"),
     RANGE(0, MAX_BALLS), ITEMS(BLOCK, .block = &BALL)},
    {PARAM(Metaballs, reach, NUMBER, "2", "How far each ball is felt, in radii; more melts them further"),
     RANGE(1.01, 10)},
};

typedef struct Source {
    Vec3 center;
    double reach_squared, strength;
    Vec3 color;
} Source;

typedef struct FieldNode {
    Filling filling;
    uint32_t first, count; // of the sources listed in a mixed leaf; with no count, of eight children
} FieldNode;

typedef struct Field {
    double threshold;
    Grid grid;
    ARRAY(Source) sources;
    ARRAY(FieldNode) nodes;
    ARRAY(uint32_t) listed;
} Field;

static bool is_branch(const FieldNode *node) {
    return node->filling == FILLING_MIXED && !node->count;
}

// `closeness` is 1 - d^2 / R^2.
static double falloff(double closeness) {
    return closeness > 0 ? closeness * closeness * closeness : 0;
}

static double closeness_at(const Source *source, Vec3 offset) {
    return 1 - vec3_dot(offset, offset) / source->reach_squared;
}

typedef struct Range {
    double low, high;
} Range;

static void range_add(Range *range, double strength, double least_closeness, double most_closeness) {
    const double far = strength * falloff(least_closeness), near = strength * falloff(most_closeness);
    range->low += scalar_min(far, near);
    range->high += scalar_max(far, near);
}

// Adds what the source can give inside the box, and returns whether it reaches there.
static bool range_add_box(Range *range, const Source *source, Bounds box) {
    const Vec3 below = vec3_sub(box.min, source->center), above = vec3_sub(source->center, box.max);
    const double most = closeness_at(source, vec3_max(vec3_max(below, above), vec3_all(0)));
    range_add(range, source->strength, closeness_at(source, vec3_min(below, above)), most);
    return most > 0;
}

static Filling range_filling(const Field *field, Range range) {
    return range.low > field->threshold     ? FILLING_FULL
           : range.high <= field->threshold ? FILLING_EMPTY
                                            : FILLING_MIXED;
}

static Bounds box_of(const Field *field, const Cell *cell) {
    const Bounds box = cell_bounds(cell);
    return (Bounds){grid_to_shape(&field->grid, box.min), grid_to_shape(&field->grid, box.max)};
}

static FieldNode divide(Field *field, const Cell *cell, const uint32_t *candidates, uint32_t candidate_count,
                        size_t *work) {
    const Bounds box = box_of(field, cell);
    uint32_t *near = memory_resize(NULL, candidate_count, sizeof *near), count = 0;
    Range range = {0, 0};
    double smallest = INFINITY;
    for (uint32_t i = 0; i < candidate_count; i++) {
        const Source *source = &field->sources.items[candidates[i]];
        if (range_add_box(&range, source, box)) {
            near[count++] = candidates[i];
            smallest = scalar_min(smallest, source->reach_squared);
        }
    }
    *work += count;
    const double edge = cell->size * field->grid.spacing.x;
    FieldNode node = {range_filling(field, range)};
    if (node.filling == FILLING_MIXED &&
        (count <= FEW_BALLS || edge * edge <= smallest || cell->size == 1 || *work > MOST_LISTED)) {
        node = (FieldNode){FILLING_MIXED, (uint32_t)field->listed.count, count};
        for (uint32_t i = 0; i < count; i++)
            ARRAY_PUSH(field->listed, near[i]);
    } else if (node.filling == FILLING_MIXED) {
        node.first = (uint32_t)field->nodes.count;
        ARRAY_RESERVE(field->nodes, field->nodes.count + 8);
        field->nodes.count += 8;
        for (int octant = 0; octant < 8; octant++) {
            const Cell part = cell_child(cell, octant);
            const FieldNode child = divide(field, &part, near, count, work);
            field->nodes.items[node.first + (uint32_t)octant] = child;
        }
    }
    free(near);
    return node;
}

static const Source *listed_source(const Field *field, const FieldNode *leaf, uint32_t index) {
    return &field->sources.items[field->listed.items[leaf->first + index]];
}

typedef struct Walk {
    const Field *field;
    const Line *line;
    double speed_squared;
    GridLine grid_line;
    Crossings crossings;
} Walk;

// The field along part of a line.
typedef struct Profile {
    double coefficients[DEGREE + 1]; // in Bernstein form, of the sources that cover all of it
    Range partial;                   // of those that cover some
    double seam;                     // the end of a reach that is nearest the middle; infinite if none
} Profile;

// Adds strength times the cube of the quadratic whose Bernstein coefficients are a, b and c.
static void add_cube(double *sum, double strength, double a, double b, double c) {
    const double mixed = (a * c + 4 * b * b) / 5;
    const double cube[] = {a * a * a, a * a * b, a * mixed, b * (3 * a * c + 2 * b * b) / 5,
                           c * mixed, c * c * b, c * c * c};
    for (int i = 0; i <= DEGREE; i++)
        sum[i] += strength * cube[i];
}

static Profile profile_of(const Walk *walk, const FieldNode *leaf, double from, double to) {
    const double middle = (from + to) / 2, per_speed_squared = 1 / walk->speed_squared;
    Profile profile = {.seam = INFINITY};
    for (uint32_t i = 0; i < leaf->count; i++) {
        const Source *source = listed_source(walk->field, leaf, i);
        const Vec3 offset = vec3_sub(walk->line->origin, source->center);
        const double nearest = -vec3_dot(offset, walk->line->direction) * per_speed_squared;
        const double peak = closeness_at(source, vec3_add_scaled(offset, walk->line->direction, nearest));
        if (peak <= 0)
            continue;
        // The closeness is peak - bend * (t - nearest)^2.
        const double bend = walk->speed_squared / source->reach_squared, half = sqrt(peak / bend);
        const double ends[] = {nearest - half, nearest + half}, start = from - nearest, end = to - nearest;
        if (ends[1] <= from || ends[0] >= to)
            continue;
        const double first = peak - bend * start * start, last = peak - bend * end * end;
        if (ends[0] <= from && ends[1] >= to) {
            add_cube(profile.coefficients, source->strength, first, peak - bend * start * end, last);
            continue;
        }
        range_add(&profile.partial, source->strength, 0, start * end < 0 ? peak : scalar_max(first, last));
        for (int k = 0; k < 2; k++)
            if (ends[k] > from && ends[k] < to && fabs(ends[k] - middle) < fabs(profile.seam - middle))
                profile.seam = ends[k];
    }
    return profile;
}

static void walk_leaf(Walk *walk, const FieldNode *leaf, double from, double to) {
    if (to <= walk->crossings.after || crossings_complete(&walk->crossings, from))
        return;
    Profile profile = profile_of(walk, leaf, from, to);
    const uint64_t face = (uint64_t)(leaf - walk->field->nodes.items);
    Range range = {INFINITY, -INFINITY};
    for (int i = 0; i <= DEGREE; i++) {
        range.low = scalar_min(range.low, profile.coefficients[i] + profile.partial.low);
        range.high = scalar_max(range.high, profile.coefficients[i] + profile.partial.high);
        profile.coefficients[i] -= walk->field->threshold;
    }
    const Filling filling = range_filling(walk->field, range);
    if (filling != FILLING_MIXED) {
        crossings_note(&walk->crossings, from, filling == FILLING_FULL, face);
    } else if (isfinite(profile.seam)) {
        walk_leaf(walk, leaf, from, profile.seam);
        walk_leaf(walk, leaf, profile.seam, to);
    } else {
        double places[DEGREE];
        const int count = bernstein_sign_changes(profile.coefficients, DEGREE, places);
        crossings_note(&walk->crossings, from, profile.coefficients[0] > 0, face);
        for (int i = 0; i < count; i++)
            crossings_note(&walk->crossings, scalar_min(scalar_lerp(from, to, places[i]), to),
                           !walk->crossings.inside, face);
    }
}

static void walk_node(Walk *walk, uint32_t index, const Stretch *stretch) {
    const FieldNode *node = &walk->field->nodes.items[index];
    if (node->filling != FILLING_MIXED) {
        crossings_note(&walk->crossings, stretch->from, node->filling == FILLING_FULL, index);
    } else if (node->count) {
        walk_leaf(walk, node, stretch->from, stretch->to);
    } else {
        Stretch parts[4];
        const int count = stretch_split(&walk->grid_line, stretch, walk->crossings.after, parts);
        for (int i = 0; i < count && !crossings_complete(&walk->crossings, parts[i].from); i++)
            walk_node(walk, node->first + (uint32_t)parts[i].octant, &parts[i]);
    }
}

static size_t cross(const void *data, const Line *line, double after, double before, Crossing *crossings,
                    size_t room) {
    const Field *field = data;
    Walk walk = {field,
                 line,
                 vec3_dot(line->direction, line->direction),
                 grid_line(&field->grid, line),
                 {after, before, crossings, room}};
    Transit transit;
    if (!grid_line_clip(&walk.grid_line, field->grid.domain, &transit))
        return 0;
    walk_node(&walk, 0, &(Stretch){{.size = ROOT_SIZE}, transit.from, transit.to});
    if (!crossings_complete(&walk.crossings, transit.to))
        crossings_note(&walk.crossings, transit.to, false, 0);
    return walk.crossings.count;
}

static void describe(const void *data, const Line *line, const Crossing *crossing, SurfacePoint *point) {
    const Field *field = data;
    const FieldNode *leaf = &field->nodes.items[crossing->face];
    const Vec3 position = line_at(line, crossing->t);
    Vec3 outward = {0, 0, 0}, color = {0, 0, 0};
    double total = 0;
    for (uint32_t i = 0; i < leaf->count; i++) {
        const Source *source = listed_source(field, leaf, i);
        const Vec3 offset = vec3_sub(position, source->center);
        const double closeness = scalar_max(closeness_at(source, offset), 0);
        const double weight = fabs(source->strength) * falloff(closeness);
        outward = vec3_add_scaled(outward, offset,
                                  source->strength * closeness * closeness / source->reach_squared);
        color = vec3_add_scaled(color, source->color, weight);
        total += weight;
    }
    point->normal = crossing_normal(line, crossing, outward);
    point->uv = uv_on_globe(point->normal);
    if (total > 0)
        point->color = vec3_scale(color, 1 / total);
}

static Filling filling_of(const void *data, const Cell *cell) {
    const Field *field = data;
    const FieldNode *node = field->nodes.items;
    for (int half = ROOT_SIZE / 2; half >= cell->size && is_branch(node); half /= 2)
        node = &field->nodes.items[node->first + (uint32_t)cell_octant(cell->corner, half)];
    if (!node->count)
        return node->filling;
    const Bounds box = box_of(field, cell);
    Range range = {0, 0};
    for (uint32_t i = 0; i < node->count; i++)
        range_add_box(&range, listed_source(field, node, i), box);
    return range_filling(field, range);
}

static Bounds bounds(const void *data, const Affine *transform) {
    return grid_filled_bounds(&((const Field *)data)->grid, BOUNDS_CELL, filling_of, data, transform);
}

static void release(void *data) {
    Field *field = data;
    free(field->sources.items);
    free(field->nodes.items);
    free(field->listed.items);
    free(field);
}

static const SolidType SOLID = {.cross = cross, .describe = describe, .bounds = bounds, .release = release};

static void build_tree(Field *field, Bounds reached) {
    const uint32_t count = (uint32_t)field->sources.count;
    field->grid = (Grid){reached.min, vec3_all(vec3_largest(bounds_size(reached)) / ROOT_SIZE), ROOT_SIZE};
    field->grid.domain.max = grid_from_shape(&field->grid, reached.max);
    uint32_t *all = memory_resize(NULL, count, sizeof *all);
    for (uint32_t i = 0; i < count; i++)
        all[i] = i;
    size_t work = 0;
    ARRAY_PUSH(field->nodes, (FieldNode){0});
    const FieldNode root = divide(field, &(Cell){.size = ROOT_SIZE}, all, count, &work);
    field->nodes.items[0] = root;
    free(all);
}

static bool build(const ShapeInput *input, Geometry *geometry, Complaint *complaint) {
    (void)complaint;
    const Metaballs *shape = input->values;
    const Ball *balls = shape->balls.items;
    Field *field = memory_zeroed(1, sizeof *field);
    field->threshold = falloff(1 - 1 / (shape->reach * shape->reach));
    Bounds reached = bounds_empty();
    for (size_t i = 0; i < shape->balls.count; i++) {
        const double reach = balls[i].radius * shape->reach;
        if ((float)reach == 0 || balls[i].strength == 0)
            continue;
        ARRAY_PUSH(field->sources,
                   (Source){balls[i].position, reach * reach, balls[i].strength, balls[i].color});
        if (balls[i].strength > 0)
            reached = bounds_union(reached, bounds_around(balls[i].position, vec3_all(reach)));
    }
    Bounds filled = bounds_empty();
    if (vec3_largest(bounds_size(reached)) > 0) {
        const Affine identity = affine_identity();
        build_tree(field, reached);
        filled = bounds(field, &identity);
    }
    if (bounds_is_empty(filled))
        release(field);
    else
        *geometry = (Geometry){.kind = GEOMETRY_SOLID, .solid = {&SOLID, field, filled, .closed = true}};
    return true;
}

const ShapeType SHAPE_METABALLS = {
    .params = {"metaballs", "Balls that melt into each other", PARAM_TABLE(Metaballs, PARAMS)},
    .build = build};
