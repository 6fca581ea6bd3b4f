// Two pictures, each warped until its grid lies on a blend of the two grids, and cross-faded
// (after Wolberg, "Digital Image Warping", 1990). Each cell is warped bilinearly.
#include "shade/textures/footage.h"
#include "shade/textures/node.h"

#include <stdio.h>

enum { MOST_LINES = 100 };
enum { UNITS_FRACTIONS, UNITS_PIXELS };

typedef struct MorphEnd {
    const void *file; // a Footage
    List grid;        // of Lists of Vec2
} MorphEnd;

static const Param END_PARAMS[] = {
    {PARAM(MorphEnd, file, FILE, NULL, "A picture, or numbered pictures, which play one to a frame"),
     .file = &FOOTAGE_FILE, .flags = PARAM_REQUIRED},
    {PARAM(MorphEnd, grid, LIST, NULL, "Rows of points [x, y] on its features, from its top left corner"),
     RANGE(1, MOST_LINES), ITEMS(LIST, RANGE(1, MOST_LINES), ITEMS(VEC2, NOT_NEGATIVE)),
     .flags = PARAM_REQUIRED},
};

static const ParamType END = {"morph_picture", "One of the two pictures of a morph texture",
                              PARAM_TABLE(MorphEnd, END_PARAMS)};

typedef struct Morph {
    MorphEnd from, to;
    double amount, fade;
    int units;
} Morph;

static const Param PARAMS[] = {
    {PARAM(Morph, from, BLOCK, NULL, "The picture at amount 0"), .block = &END, .flags = PARAM_REQUIRED},
    {PARAM(Morph, to, BLOCK, NULL, "The picture at amount 1, with as many points"), .block = &END,
     .flags = PARAM_REQUIRED},
    {PARAM(Morph, amount, NUMBER, "0.5", "How far the shape has changed"), RANGE(0, 1)},
    {PARAM(Morph, fade, NUMBER, NULL, "How far the colours have changed; the amount unless given"),
     RANGE(0, 1)},
    {PARAM(Morph, units, ENUM, "\"fractions\"", "Of the grids: shares of the width and height, or pixels"),
     CHOICES("fractions", "pixels")},
};

static Vec2 difference(Vec2 a, Vec2 b) {
    return (Vec2){a.x - b.x, a.y - b.y};
}

static double cross(Vec2 a, Vec2 b) {
    return a.x * b.y - a.y * b.x;
}

static Vec2 blend(Vec2 a, Vec2 b, double share) {
    return (Vec2){scalar_lerp(a.x, b.x, share), scalar_lerp(a.y, b.y, share)};
}

static size_t row_length(const MorphEnd *end, size_t row) {
    return ((const List *)end->grid.items)[row].count;
}

static Vec2 grid_point(const MorphEnd *end, size_t row, size_t column) {
    return ((const Vec2 *)((const List *)end->grid.items)[row].items)[column];
}

// The cell above and to the left of a point.
static bool is_convex(const MorphEnd *end, size_t row, size_t column) {
    const Vec2 corners[] = {grid_point(end, row - 1, column - 1), grid_point(end, row - 1, column),
                            grid_point(end, row, column), grid_point(end, row, column - 1)};
    for (int i = 0; i < 4; i++) {
        const Vec2 next = difference(corners[(i + 1) % 4], corners[i]),
                   previous = difference(corners[(i + 3) % 4], corners[i]);
        if (cross(next, previous) <
            -1e-9 * (fabs(next.x) + fabs(next.y)) * (fabs(previous.x) + fabs(previous.y)))
            return false;
    }
    return true;
}

// `size` is the picture's in the grid's units, as far as that is known.
static bool check_grid(const MorphEnd *end, const char *name, size_t columns, Vec2 size,
                       Complaint *complaint) {
    char key[sizeof complaint->key];
    for (size_t row = 0; row < end->grid.count; row++) {
        snprintf(key, sizeof key, "%s.grid[%zu]", name, row);
        if (row_length(end, row) != columns)
            return param_complain(complaint, key,
                                  "has %zu points, but the first row of \"from\" has %zu; make them alike",
                                  row_length(end, row), columns);
        for (size_t column = 0; column < columns; column++) {
            const Vec2 point = grid_point(end, row, column);
            snprintf(key, sizeof key, "%s.grid[%zu][%zu]", name, row, column);
            if (point.x > size.x || point.y > size.y)
                return param_complain(
                    complaint, key,
                    "lies outside the picture, which ends at [%g, %g]; move it, or check \"units\"", size.x,
                    size.y);
            if (row > 0 && column > 0 ? !is_convex(end, row, column)
                                      : (row > 0 && point.y < grid_point(end, row - 1, column).y) ||
                                            (column > 0 && point.x < grid_point(end, row, column - 1).x))
                return param_complain(complaint, key,
                                      "the grid folds over here; list rows from the top and points from the "
                                      "left, and keep each cell convex");
        }
    }
    return true;
}

static Vec2 size_in_units(const Morph *morph, const Mipmap *picture) {
    return morph->units == UNITS_FRACTIONS ? (Vec2){1, 1}
           : picture ? (Vec2){picture->linear.levels[0].width, picture->linear.levels[0].height}
                     : (Vec2){INFINITY, INFINITY};
}

static bool check_grids(const Morph *morph, const Mipmap *from, const Mipmap *to, Complaint *complaint) {
    const size_t columns = row_length(&morph->from, 0);
    if (morph->to.grid.count != morph->from.grid.count)
        return param_complain(complaint, "to.grid",
                              "has %zu rows, but that of \"from\" has %zu; make them alike",
                              morph->to.grid.count, morph->from.grid.count);
    return check_grid(&morph->from, "from", columns, size_in_units(morph, from), complaint) &&
           check_grid(&morph->to, "to", columns, size_in_units(morph, to), complaint);
}

static bool check(const void *values, Complaint *complaint) {
    const Morph *morph = values;
    return check_grids(morph, ((const Footage *)morph->from.file)->picture,
                       ((const Footage *)morph->to.file)->picture, complaint);
}

static int last_frame(const MorphEnd *end) {
    const FileSequence *sequence = &((const Footage *)end->file)->sequence;
    return sequence->last - sequence->first;
}

static int picture_number(const void *values, int frame) {
    const Morph *morph = values;
    return (int)scalar_clamp(frame, 0, scalar_max(last_frame(&morph->from), last_frame(&morph->to)));
}

// A point of the grid in each picture, and where it is now. All are fractions from the top left.
enum { NOW = 2 };
typedef struct Pin {
    Vec2 places[3];
} Pin;

// The grid has a ring of pins added on the picture's edges, so that it covers all of it.
typedef struct Warp {
    Showing pictures[2];
    size_t rows, columns;
    ARRAY(Pin) pins;
    Vec2 row_spans[MOST_LINES + 2]; // the least and greatest y now
} Warp;

static Vec2 ringed_point(const Warp *warp, const MorphEnd *end, Vec2 size, size_t row, size_t column) {
    const bool bottom = row == warp->rows - 1, right = column == warp->columns - 1;
    const Vec2 inner = grid_point(end, row - (row > 0) - bottom, column - (column > 0) - right);
    return (Vec2){column == 0 || right ? right : inner.x / size.x,
                  row == 0 || bottom ? bottom : inner.y / size.y};
}

static bool prepare(TextureNode *node, int frame, Complaint *complaint) {
    const Morph *morph = node->values;
    const MorphEnd *ends[] = {&morph->from, &morph->to};
    if (!node->kept)
        node->kept = memory_zeroed(1, sizeof(Warp));
    Warp *warp = node->kept;
    for (int i = 0; i < 2; i++) {
        const Footage *footage = ends[i]->file;
        const int number = footage->sequence.first + (int)scalar_clamp(frame, 0, last_frame(ends[i]));
        Error error;
        if (!showing_set(&warp->pictures[i], footage, number, &error))
            return param_complain(complaint, i ? "to.file" : "from.file", "%s", error.message);
    }
    warp->rows = morph->from.grid.count + 2;
    warp->columns = row_length(&morph->from, 0) + 2;
    warp->pins.count = 0;
    for (size_t row = 0; row < warp->rows; row++) {
        Vec2 span = {INFINITY, -INFINITY};
        for (size_t column = 0; column < warp->columns; column++) {
            Pin pin;
            for (int i = 0; i < 2; i++)
                pin.places[i] =
                    ringed_point(warp, ends[i], size_in_units(morph, warp->pictures[i].picture), row, column);
            pin.places[NOW] = blend(pin.places[0], pin.places[1], morph->amount);
            span = (Vec2){scalar_min(span.x, pin.places[NOW].y), scalar_max(span.y, pin.places[NOW].y)};
            ARRAY_PUSH(warp->pins, pin);
        }
        warp->row_spans[row] = span;
    }
    return check_grids(morph, warp->pictures[0].picture, warp->pictures[1].picture, complaint);
}

static void release(void *kept) {
    Warp *warp = kept;
    showing_free(&warp->pictures[0]);
    showing_free(&warp->pictures[1]);
    free(warp->pins.items);
    free(warp);
}

// The points corner + s * right + t * down + s * t * twist, for s and t from 0 to 1.
typedef struct Cell {
    Vec2 corner, right, down, twist;
} Cell;

static Cell cell_at(const Warp *warp, const Pin *pin, int place) {
    const Vec2 corner = pin->places[place], right = difference(pin[1].places[place], corner);
    const Pin *below = pin + warp->columns;
    return (Cell){corner, right, difference(below->places[place], corner),
                  difference(difference(below[1].places[place], below->places[place]), right)};
}

static Vec2 moved(Vec2 point, Vec2 step, double share) {
    return (Vec2){point.x + step.x * share, point.y + step.y * share};
}

// Finds s and t. Of the quadratic's two roots, the one taken is where the cell is not turned over.
static bool cell_invert(const Cell *cell, Vec2 point, Vec2 *place) {
    const double slack = 1e-9;
    const Vec2 offset = difference(point, cell->corner);
    const double a = cross(cell->twist, cell->down), c = cross(offset, cell->right),
                 b = cross(cell->right, cell->down) + cross(offset, cell->twist);
    const double root = sqrt(b * b - 4 * a * c), t = b > 0 ? -2 * c / (b + root) : (root - b) / (2 * a);
    const Vec2 along = moved(cell->right, cell->twist, t), rest = moved(offset, cell->down, -t);
    *place = (Vec2){(rest.x * along.x + rest.y * along.y) / (along.x * along.x + along.y * along.y), t};
    return fabs(place->x - 0.5) <= 0.5 + slack && fabs(place->y - 0.5) <= 0.5 + slack;
}

// The top left pin of the cell that now holds the point, or NULL.
static const Pin *find_cell(const Warp *warp, Vec2 point, Vec2 *place) {
    for (size_t row = 0; row + 1 < warp->rows; row++) {
        const Vec2 upper = warp->row_spans[row], lower = warp->row_spans[row + 1];
        if (point.y < scalar_min(upper.x, lower.x) || point.y > scalar_max(upper.y, lower.y))
            continue;
        for (size_t column = 0; column + 1 < warp->columns; column++) {
            const Pin *pin = &warp->pins.items[row * warp->columns + column];
            const Cell cell = cell_at(warp, pin, NOW);
            if (cell_invert(&cell, point, place))
                return pin;
        }
    }
    return NULL;
}

// Moves a point, and the gradients of its two coordinates, from where it is now into one of the pictures.
static void unwarp(const Warp *warp, const Pin *pin, Vec2 place, int picture, Vec2 *point,
                   Vec3 gradients[2]) {
    const Cell now = cell_at(warp, pin, NOW), then = cell_at(warp, pin, picture);
    const Vec2 now_s = moved(now.right, now.twist, place.y), now_t = moved(now.down, now.twist, place.x),
               then_s = moved(then.right, then.twist, place.y),
               then_t = moved(then.down, then.twist, place.x);
    const double area = scalar_max(cross(now_s, now_t), 1e-12);
    const Vec3 s = vec3_add_scaled(vec3_scale(gradients[0], now_t.y / area), gradients[1], -now_t.x / area),
               t = vec3_add_scaled(vec3_scale(gradients[1], now_s.x / area), gradients[0], -now_s.y / area);
    *point = moved(moved(then.corner, then.down, place.y), then_s, place.x);
    gradients[0] = vec3_add_scaled(vec3_scale(s, then_s.x), t, then_t.x);
    gradients[1] = vec3_add_scaled(vec3_scale(s, then_s.y), t, then_t.y);
}

static Vec3 evaluate(const TextureNode *node, const Lookup *lookup) {
    const Morph *morph = node->values;
    const Warp *warp = node->kept;
    const Site site = node_site(node, lookup->point, 1);
    const Vec2 now = {scalar_clamp(site.position.x, 0, 1), scalar_clamp(1 - site.position.y, 0, 1)};
    const double fade = isnan(morph->fade) ? morph->amount : morph->fade;
    Vec2 place;
    const Pin *pin = find_cell(warp, now, &place);
    Vec3 sum = {0};
    for (int i = 0; i < 2; i++) {
        Vec2 point = now;
        Vec3 gradients[] = {site.gradients[0], vec3_scale(site.gradients[1], -1)};
        if (pin)
            unwarp(warp, pin, place, i, &point, gradients);
        const Mipmap *picture = warp->pictures[i].picture;
        const Sampler sampler = {lookup->use == TEXTURE_COLOR ? READING_SRGB : READING_LINEAR,
                                 {WRAP_CLAMP, WRAP_CLAMP},
                                 lookup->for_slope ? MAGNIFY_QUADRATIC : MAGNIFY_LINEAR};
        const Texel texel =
            mipmap_sample(picture, &sampler, (Vec2){point.x, 1 - point.y},
                          footprint_spread(lookup->point, gradients[0], vec3_scale(gradients[1], -1)));
        const bool alpha = lookup->use == TEXTURE_OPACITY && picture->channels == 4;
        sum = vec3_add_scaled(sum, alpha ? vec3_all(texel.alpha) : texel.color, i ? fade : 1 - fade);
    }
    return sum;
}

static bool follows_uv(const void *values) {
    (void)values;
    return true;
}

const TextureType TEXTURE_TYPE_MORPH = {
    .params = {"morph", "One picture that turns into another, by matching grids on their features",
               PARAM_TABLE(Morph, PARAMS), .check = check},
    .evaluate = evaluate,
    .follows_uv = follows_uv,
    .picture_number = picture_number,
    .prepare = prepare,
    .release = release};
