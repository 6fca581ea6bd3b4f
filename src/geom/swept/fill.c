// Points are rounded to whole numbers below 2^24, where every test of sides is exact in doubles. Edges are
// cut where they cross, and bent through any point that they pass within half a step of, until they meet only
// at their ends (iterated snap rounding: Halperin and Packer, 2002). Those with the inside on just one side
// are then chained into loops.
#include "geom/swept/fill.h"

#include "base/table.h"
#include "geom/swept/edge_tree.h"

enum { GRID_BITS = 24, MOST_ROUNDS = 32, NONE = -1 };

typedef struct Strand {
    Edge edge;
    Vec3 leaving, arriving; // tangents
    int count;              // how much higher the winding number is on its left than on its right
    int from, to;           // vertices
    int sibling;            // the next boundary strand that leaves the same vertex
    bool boundary;
} Strand;

typedef struct Cut {
    size_t strand;
    double along;
    Vec3 point;
} Cut;

typedef struct Vertex {
    int degree;
    int leaving; // the first boundary strand
} Vertex;

typedef struct Filler {
    ARRAY(Strand) strands;
    ARRAY(Cut) cuts;
    ARRAY(Vertex) vertices;
    double cell;
    int64_t budget;
    bool crossed;
    Vec3 crossing; // the first, or else a place where loops touch
} Filler;

static Vec3 snap(Vec3 point, double cell) {
    return (Vec3){floor(point.x / cell + 0.5), floor(point.y / cell + 0.5), 0};
}

static void add_strands(Filler *filler, const Outline *outline) {
    const Bounds bounds = outline_bounds(outline);
    int exponent;
    frexp(scalar_max(vec3_largest(vec3_max(vec3_abs(bounds.min), vec3_abs(bounds.max))), 1e-30), &exponent);
    filler->cell = ldexp(1, exponent - GRID_BITS);
    for (size_t l = 0; l < outline->loops.count; l++) {
        const Loop *loop = &outline->loops.items[l];
        for (uint32_t i = loop->first; i < loop->first + loop->count; i++) {
            const CurveSample *from = &outline->points.items[i],
                              *to = &outline->points.items[loop_next(loop, i)];
            const Edge edge = {snap(from->position, filler->cell), snap(to->position, filler->cell)};
            if (!flat_equal(edge.from, edge.to))
                ARRAY_PUSH(filler->strands, (Strand){edge, from->after, to->before, 1});
        }
    }
}

static void add_cut(Filler *filler, size_t strand, Vec3 point) {
    const Edge *edge = &filler->strands.items[strand].edge;
    const double along = vec3_dot(vec3_sub(point, edge->from), vec3_sub(edge->to, edge->from));
    if (!flat_equal(point, edge->from) && !flat_equal(point, edge->to))
        ARRAY_PUSH(filler->cuts, (Cut){strand, along, point});
}

static bool passes_through(const Edge *edge, Vec3 point) {
    return (point.x - edge->from.x) * (point.x - edge->to.x) <= 0 &&
           (point.y - edge->from.y) * (point.y - edge->to.y) <= 0 &&
           2 * fabs(flat_side(edge->from, edge->to, point)) <
               fabs(edge->to.x - edge->from.x) + fabs(edge->to.y - edge->from.y);
}

// Every vertex starts some strand, so only starts need testing.
static void cut_pair(Filler *filler, size_t index, size_t other_index) {
    const Edge *edge = &filler->strands.items[index].edge, *other = &filler->strands.items[other_index].edge;
    if (passes_through(edge, other->from))
        add_cut(filler, index, other->from);
    if (index > other_index || !edges_cross(edge, other))
        return;
    const double start = flat_side(other->from, other->to, edge->from);
    const double share = start / (start - flat_side(other->from, other->to, edge->to));
    const Vec3 point = snap(vec3_lerp(edge->from, edge->to, share), 1);
    add_cut(filler, index, point);
    add_cut(filler, other_index, point);
    filler->crossing = filler->crossed ? filler->crossing : point;
    filler->crossed = true;
}

static int compare_cuts(const void *a, const void *b) {
    const Cut *first = a, *second = b;
    const double differences[] = {(double)first->strand - (double)second->strand,
                                  first->along - second->along, first->point.x - second->point.x,
                                  first->point.y - second->point.y};
    for (size_t i = 0; i < COUNT_OF(differences); i++)
        if (differences[i] != 0)
            return differences[i] < 0 ? -1 : 1;
    return 0;
}

static void apply_cuts(Filler *filler) {
    qsort(filler->cuts.items, filler->cuts.count, sizeof(Cut), compare_cuts);
    Strand *whole = filler->strands.items;
    const size_t count = filler->strands.count;
    const Cut *cut = filler->cuts.items, *end = cut + filler->cuts.count;
    filler->strands.items = NULL;
    filler->strands.count = filler->strands.capacity = 0;
    for (size_t i = 0; i < count; i++) {
        const Vec3 chord = vec3_sub(whole[i].edge.to, whole[i].edge.from);
        Strand rest = whole[i];
        for (; cut < end && cut->strand == i; cut++) {
            if (flat_equal(cut->point, rest.edge.from))
                continue;
            const Vec3 tangent = vec3_normalize(
                vec3_lerp(whole[i].leaving, whole[i].arriving, cut->along / vec3_dot(chord, chord)));
            ARRAY_PUSH(filler->strands, (Strand){{rest.edge.from, cut->point}, rest.leaving, tangent, 1});
            rest.edge.from = cut->point;
            rest.leaving = tangent;
        }
        ARRAY_PUSH(filler->strands, rest);
    }
    free(whole);
}

static bool cut_strands(Filler *filler) {
    for (int round = 0; round < MOST_ROUNDS; round++) {
        const size_t count = filler->strands.count;
        EdgeTree tree = edge_tree_create(filler->strands.items, sizeof(Strand), count, &filler->budget);
        filler->cuts.count = 0;
        for (size_t i = 0; i < count && count + filler->cuts.count <= OUTLINE_MAX_POINTS; i++) {
            const Edge *edge = &filler->strands.items[i].edge;
            for (EdgeSearch search = edge_search(&tree, edge->from, edge->to); edge_search_next(&search);)
                cut_pair(filler, i, search.found);
        }
        edge_tree_free(&tree);
        if (filler->budget < 0 || count + filler->cuts.count > OUTLINE_MAX_POINTS)
            return false;
        if (!filler->cuts.count)
            return true;
        apply_cuts(filler);
    }
    return false;
}

static int vertex_at(Filler *filler, Table *known, Vec3 point) {
    const int32_t key[] = {(int32_t)point.x, (int32_t)point.y};
    int *index = table_slot(known, key, sizeof key);
    if (*index == TABLE_ABSENT) {
        *index = (int)filler->vertices.count;
        ARRAY_PUSH(filler->vertices, (Vertex){0, NONE});
    }
    return *index;
}

// Strands between the same two vertices become one.
static void merge_strands(Filler *filler) {
    Table vertices = {0}, pairs = {0};
    Strand *strands = filler->strands.items;
    size_t kept = 0;
    for (size_t i = 0; i < filler->strands.count; i++) {
        Strand strand = strands[i];
        strand.from = vertex_at(filler, &vertices, strand.edge.from);
        strand.to = vertex_at(filler, &vertices, strand.edge.to);
        const int key[] = {strand.from < strand.to ? strand.from : strand.to, strand.from ^ strand.to};
        int *twin = table_slot(&pairs, key, sizeof key);
        if (*twin != TABLE_ABSENT) {
            strands[*twin].count += strands[*twin].from == strand.from ? 1 : -1;
            continue;
        }
        *twin = (int)kept;
        strands[kept++] = strand;
        filler->vertices.items[strand.from].degree++;
        if (++filler->vertices.items[strand.to].degree > 2 && !filler->crossed)
            filler->crossing = strand.edge.to;
    }
    filler->strands.count = kept;
    table_free(&vertices);
    table_free(&pairs);
}

// How a ray from the point toward +x sees the edge: 1 going up, -1 going down, or 0.
static int ray_winding(Vec3 point, Vec3 from, Vec3 to) {
    if ((from.y <= point.y) == (to.y <= point.y))
        return 0;
    const double side = flat_side(from, to, point);
    return to.y > from.y ? side > 0 : -(side < 0);
}

static int winding_on_right(const Filler *filler, const EdgeTree *tree, const Strand *strand) {
    const Vec3 from = strand->edge.from, to = strand->edge.to, middle = vec3_lerp(from, to, 0.5);
    int winding = 0;
    for (EdgeSearch search = edge_search(tree, middle, (Vec3){INFINITY, middle.y, 0});
         edge_search_next(&search);) {
        const Strand *other = &filler->strands.items[search.found];
        winding += other->count * ray_winding(middle, other->edge.from, other->edge.to);
    }
    // That is the number just beyond the strand in x, or just above one that is level.
    const bool on_right = to.y > from.y || (to.y == from.y && to.x < from.x);
    return on_right ? winding : winding - strand->count;
}

static bool is_inside(FillRule rule, int winding) {
    return rule == FILL_NONZERO ? winding != 0 : rule == FILL_EVEN_ODD ? winding % 2 != 0 : winding > 0;
}

// Marks the boundary, and turns it so that the inside is on its left.
static void find_boundary(Filler *filler, FillRule rule) {
    Strand *strands = filler->strands.items;
    EdgeTree tree = edge_tree_create(strands, sizeof(Strand), filler->strands.count, &filler->budget);
    int right = 0, reached = NONE;
    for (size_t i = 0; i < filler->strands.count; i++) {
        Strand *strand = &strands[i];
        if (strand->from != reached || filler->vertices.items[reached].degree != 2)
            right = winding_on_right(filler, &tree, strand);
        reached = strand->to;
        if (is_inside(rule, right) == is_inside(rule, right + strand->count))
            continue;
        if (is_inside(rule, right))
            *strand = (Strand){{strand->edge.to, strand->edge.from},
                               vec3_scale(strand->arriving, -1),
                               vec3_scale(strand->leaving, -1),
                               -strand->count,
                               strand->to,
                               strand->from};
        strand->boundary = true;
        strand->sibling = filler->vertices.items[strand->from].leaving;
        filler->vertices.items[strand->from].leaving = (int)i;
    }
    edge_tree_free(&tree);
}

// The sharpest turn to the left keeps parts that only touch in loops of their own.
static Strand *next_strand(Filler *filler, const Strand *strand) {
    const Vec3 from = strand->edge.from, at = strand->edge.to;
    Strand *best = NULL;
    for (int i = filler->vertices.items[strand->to].leaving; i != NONE;
         i = filler->strands.items[i].sibling) {
        Strand *other = &filler->strands.items[i];
        const bool left = flat_side(from, at, other->edge.to) > 0;
        filler->budget--;
        if (!best || (left != (flat_side(from, at, best->edge.to) > 0)
                          ? left
                          : flat_side(at, best->edge.to, other->edge.to) > 0))
            best = other;
    }
    return best;
}

static Outline chain_loops(Filler *filler) {
    Outline loops = {0};
    for (size_t i = 0; i < filler->strands.count && filler->budget >= 0; i++) {
        const size_t first = loops.points.count;
        Vec3 arriving = {0};
        for (Strand *strand = &filler->strands.items[i]; strand && strand->boundary;
             strand = next_strand(filler, strand)) {
            CurveSample point = {strand->edge.from};
            sample_join(&point, arriving, strand->leaving);
            ARRAY_PUSH(loops.points, point);
            arriving = strand->arriving;
            strand->boundary = false;
        }
        if (loops.points.count < first + 3) {
            loops.points.count = first;
            continue;
        }
        sample_join(&loops.points.items[first], arriving, loops.points.items[first].after);
        Loop loop = {(uint32_t)first, (uint32_t)(loops.points.count - first)};
        loop.hole = outline_loop_area(&loops, &loop) < 0;
        ARRAY_PUSH(loops.loops, loop);
    }
    return loops;
}

static bool loop_contains(const Outline *outline, const Loop *loop, Vec3 point, int64_t *budget) {
    const CurveSample *points = outline->points.items;
    int winding = 0;
    *budget -= loop->count;
    for (uint32_t i = loop->first; *budget >= 0 && i < loop->first + loop->count; i++)
        winding += ray_winding(point, points[i].position, points[loop_next(loop, i)].position);
    return winding != 0;
}

typedef struct Nesting {
    Bounds bounds;
    double area;
    int first_hole, next_hole;
} Nesting;

// Each hole belongs to the smallest outer loop round it.
static void gather_pieces(const Outline *loops, int64_t *budget, Outline *pieces) {
    const int count = (int)loops->loops.count;
    const Loop *loop = loops->loops.items;
    Nesting *nesting = memory_zeroed(count, sizeof *nesting);
    for (int i = 0; i < count; i++)
        nesting[i] =
            (Nesting){outline_loop_bounds(loops, &loop[i]), outline_loop_area(loops, &loop[i]), NONE, NONE};
    for (int hole = count - 1; hole >= 0; hole--) {
        const CurveSample *points = loops->points.items + loop[hole].first;
        const Vec3 probe = vec3_lerp(points[0].position, points[1].position, 0.5);
        int owner = NONE;
        for (int i = 0; loop[hole].hole && i < count; i++)
            if (!loop[i].hole && (owner == NONE || nesting[i].area < nesting[owner].area) &&
                flat_equal(probe, vec3_max(nesting[i].bounds.min, vec3_min(probe, nesting[i].bounds.max))) &&
                loop_contains(loops, &loop[i], probe, budget))
                owner = i;
        if (owner != NONE) {
            nesting[hole].next_hole = nesting[owner].first_hole;
            nesting[owner].first_hole = hole;
        }
    }
    for (int i = 0; i < count; i++) {
        outline_append(pieces, loops, i, !loop[i].hole);
        for (int hole = nesting[i].first_hole; hole != NONE; hole = nesting[hole].next_hole)
            outline_append(pieces, loops, hole, 1);
    }
    free(nesting);
}

// Leaves the filler's measurements, and frees the rest of it.
static bool fill(Filler *filler, const Outline *outline, FillRule rule, Outline *result, Detail *detail,
                 Complaint *complaint) {
    Outline loops = {0};
    *filler = (Filler){.budget = EDGE_TREE_BUDGET};
    if (!outline->loops.count)
        return true;
    add_strands(filler, outline);
    const bool untangled = cut_strands(filler);
    if (untangled) {
        merge_strands(filler);
        find_boundary(filler, rule);
        loops = chain_loops(filler);
    }
    const bool few = loops.loops.count <= OUTLINE_MAX_LOOPS;
    if (few)
        gather_pieces(&loops, &filler->budget, result);
    for (size_t i = 0; i < result->points.count; i++)
        result->points.items[i].position = vec3_scale(result->points.items[i].position, filler->cell);
    outline_free(&loops);
    free(filler->strands.items);
    free(filler->cuts.items);
    free(filler->vertices.items);
    if (!few)
        return param_complain(complaint, "", "the outline has more than the limit of %d loops; split it up",
                              OUTLINE_MAX_LOOPS);
    if (filler->budget < 0)
        return param_complain(complaint, "",
                              "the outline is too tangled to work out; simplify it or split it up");
    return untangled ||
           detail_exceed(detail, "points and crossings in an outline", OUTLINE_MAX_POINTS, complaint);
}

bool outline_fill(Outline *outline, FillRule rule, Detail *detail, Complaint *complaint) {
    Filler filler;
    Outline result = {0};
    const bool sound = fill(&filler, outline, rule, &result, detail, complaint);
    outline_free(outline);
    *outline = result;
    return sound;
}

// A loop that crosses itself winds backward or twice round some part, so its area is not that of its filling.
// Judging by area lets it touch itself, and forgives the hair by which the two sides of a cusp may overlap.
bool outline_orient(Outline *outline, Detail *detail, Complaint *complaint) {
    if (!outline->loops.count)
        return true;
    Filler filler;
    Outline filled = {0};
    const bool sound = fill(&filler, outline, FILL_NONZERO, &filled, detail, complaint);
    const double area = outline_loop_area(outline, outline->loops.items);
    const double slack =
        1e-6 * fabs(area) + 2 * filler.cell * outline_loop_length(outline, outline->loops.items);
    double covered = 0;
    for (size_t i = 0; i < filled.loops.count; i++)
        covered += outline_loop_area(&filled, &filled.loops.items[i]);
    outline_free(&filled);
    if (sound && fabs(covered - fabs(area)) > slack)
        return param_complain(
            complaint, "",
            "the profile crosses itself near [%.4g, %.4g]; put its points in order round the "
            "outline",
            filler.crossing.x * filler.cell, filler.crossing.y * filler.cell);
    if (covered == 0)
        outline_free(outline);
    else if (area < 0)
        outline_reverse(outline);
    return sound;
}
