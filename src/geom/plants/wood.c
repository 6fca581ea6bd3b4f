// Whatever is decided in steps (which stretches share a tube, how many sides it has, how its joints are
// mitred) is decided from the plant's whole life. Only lengths, radii and leaf sizes follow the moment, and
// each starts from zero, so nothing pops.
#include "geom/plants/wood.h"

#include "geom/poly/tube.h"

enum { FEWEST_SIDES = 4 };

static const double WITHERING_SEASONS = 2;
// A tube ends at a turn of more than about 125 degrees, where a mitre would make a spike.
static const double SHARPEST_COSINE = -0.58;
// A tip is as thick as if it carried this share of its own stretch.
static const double TIP_LOAD = 0.25;
// The share of `leafy_length` over which leaves shrink away.
static const double LEAF_FALL = 0.25;

// By stretch.
typedef struct Limb {
    Vec3 end;
    double grown;    // the share of its length that it has now
    double distance; // from the root to its end, when fully grown
    double carried;  // the length of all the wood beyond it now
    double reach;    // the longest way from it to a tip now
    double bulk;     // the length of it and of all the wood that is ever beyond it
    uint32_t sequel; // the stretch that goes on in the same tube, or 0
} Limb;

typedef struct Wood {
    const Stretch *stretches;
    size_t count;
    const WoodStyle *style;
    Limb *limbs;
    double final_length, thickest;
} Wood;

static bool is_wood(const Stretch *stretch) {
    return stretch->drawn && stretch->length > 0;
}

static void extend_limbs(Wood *wood, double season) {
    wood->limbs[0].grown = scalar_min(season, 1);
    for (size_t i = 1; i < wood->count; i++) {
        const Stretch *stretch = &wood->stretches[i];
        const Limb *parent = &wood->limbs[stretch->parent];
        Limb *limb = &wood->limbs[i];
        limb->grown = scalar_clamp(season - (stretch->born - 1), 0, 1) *
                      scalar_clamp((stretch->shed - season) / WITHERING_SEASONS, 0, 1);
        limb->end = vec3_add_scaled(parent->end, stretch->direction, limb->grown * stretch->length);
        limb->distance = parent->distance + stretch->length;
        if (is_wood(stretch) && stretch->shed == TURTLE_NEVER)
            wood->final_length += stretch->length;
    }
}

static void weigh_limbs(Wood *wood) {
    for (size_t i = wood->count; i-- > 1;) {
        const Stretch *stretch = &wood->stretches[i], *below = &wood->stretches[stretch->parent];
        Limb *limb = &wood->limbs[i], *parent = &wood->limbs[stretch->parent];
        const double length = is_wood(stretch) ? stretch->length : 0;
        limb->bulk += length;
        parent->bulk += limb->bulk;
        parent->carried += limb->carried + limb->grown * length;
        parent->reach = scalar_max(parent->reach, limb->reach + limb->grown * length);
        if (is_wood(stretch) && is_wood(below) &&
            vec3_dot(stretch->direction, below->direction) > SHARPEST_COSINE &&
            (!parent->sequel || limb->bulk > wood->limbs[parent->sequel].bulk))
            parent->sequel = (uint32_t)i;
    }
    // If it is all shed in the end, it is as thick as if none were.
    wood->final_length = wood->final_length > 0 ? wood->final_length : wood->limbs[0].bulk;
}

// The pipe model: a branch is as thick as it must be to feed the wood that it carries.
static double radius_for(const Wood *wood, size_t index, double load) {
    return wood->stretches[index].radius * scalar_pow(load / wood->final_length, wood->style->taper_power);
}

// `own` is the share of the stretch that lies beyond the place.
static double radius_now(const Wood *wood, size_t index, double own) {
    const Limb *limb = &wood->limbs[index];
    return limb->grown *
           radius_for(wood, index, limb->carried + own * limb->grown * wood->stretches[index].length);
}

static bool starts_tube(const Wood *wood, size_t index) {
    return is_wood(&wood->stretches[index]) && wood->limbs[wood->stretches[index].parent].sequel != index;
}

static int sides_of(const Wood *wood, size_t first) {
    double radius = 0;
    for (size_t i = first; i; i = wood->limbs[i].sequel)
        radius = scalar_max(radius, radius_for(wood, i, wood->limbs[i].bulk));
    const int most = wood->style->sides;
    return (int)scalar_clamp(round(most * sqrt(radius / wood->thickest)), scalar_min(FEWEST_SIDES, most),
                             most);
}

static size_t count_triangles(const Wood *wood) {
    size_t total = 0;
    for (size_t first = 1; first < wood->count; first++) {
        if (!starts_tube(wood, first))
            continue;
        size_t joints = 1;
        for (size_t i = first; i; i = wood->limbs[i].sequel)
            joints++;
        total += tube_triangle_count(joints, sides_of(wood, first));
    }
    return total;
}

static void add_tubes(const Wood *wood, Polygons *polygons) {
    ARRAY(TubeJoint) joints = {0};
    for (size_t first = 1; first < wood->count; first++) {
        if (!starts_tube(wood, first) || wood->limbs[first].grown == 0)
            continue;
        const Vec3 start = wood->stretches[first].direction;
        const Limb *base = &wood->limbs[wood->stretches[first].parent];
        joints.count = 0;
        ARRAY_PUSH(joints, (TubeJoint){base->end, start, start, radius_now(wood, first, 1), base->distance});
        for (size_t i = first; i && wood->limbs[i].grown > 0; i = wood->limbs[i].sequel) {
            const Limb *limb = &wood->limbs[i];
            const Stretch *stretch = &wood->stretches[i];
            ARRAY_PUSH(joints, (TubeJoint){limb->end, stretch->direction,
                                           wood->stretches[limb->sequel ? limb->sequel : i].direction,
                                           radius_now(wood, i, TIP_LOAD),
                                           limb->distance - (1 - limb->grown) * stretch->length});
        }
        tube_add(polygons, joints.items, joints.count, sides_of(wood, first));
    }
    free(joints.items);
}

static void place_leaves(const Wood *wood, const Plant *plant, Geometry *geometry) {
    const WoodStyle *style = wood->style;
    for (size_t i = 0; i < plant->leaves.count; i++) {
        const Leaf *leaf = &plant->leaves.items[i];
        const Limb *limb = &wood->limbs[leaf->stretch];
        const double kept = scalar_clamp((1 - limb->reach / style->leafy_length) / LEAF_FALL, 0, 1);
        const double size = leaf->size * limb->grown * kept;
        if ((float)size > 0 && (float)(size * style->leaf_width) > 0)
            ARRAY_PUSH(geometry->copies,
                       (Affine){vec3_scale(vec3_cross(leaf->heading, leaf->up), size * style->leaf_width),
                                vec3_scale(leaf->heading, size), vec3_scale(leaf->up, size), limb->end});
    }
}

static bool build_mesh(Wood *wood, Mesh *mesh, Error *error) {
    for (size_t i = 1; i < wood->count; i++)
        if (is_wood(&wood->stretches[i]))
            wood->thickest = scalar_max(wood->thickest, radius_for(wood, i, wood->limbs[i].bulk));
    if (wood->thickest == 0)
        return true;
    const size_t triangles = count_triangles(wood);
    if (triangles > WOOD_MAX_TRIANGLES)
        return error_input(
            error, "the branches need %zu triangles, past the limit of %d; use fewer sides or iterations",
            triangles, WOOD_MAX_TRIANGLES);
    Polygons polygons = {0};
    add_tubes(wood, &polygons);
    const Vec3 bark = wood->style->bark_color;
    while ((bark.x != 1 || bark.y != 1 || bark.z != 1) && polygons.colors.count < polygons.positions.count)
        ARRAY_PUSH(polygons.colors, vec3_to_float(bark));
    return polygons_to_mesh(&polygons, mesh, error);
}

bool wood_build(const Plant *plant, const WoodStyle *style, double growth, Geometry *geometry, Error *error) {
    Wood wood = {plant->stretches.items, plant->stretches.count, style,
                 memory_zeroed(plant->stretches.count, sizeof(Limb))};
    extend_limbs(&wood, growth * scalar_max(plant->seasons, 1));
    weigh_limbs(&wood);
    bool done = build_mesh(&wood, &geometry->mesh, error);
    if (done)
        place_leaves(&wood, plant, geometry);
    free(wood.limbs);
    return done;
}
