// Contacts between skins: each point with triangles, and each edge with edges. One element meets a whole
// cluster at once. A contact keeps the side that it has at the start of the tick, and lies where the two
// are foreseen to touch.
#include "math/lanes_vec.h"
#include "physics/elastic/elastic.h"

ClusterFill LANES_NAME(clusters_fill);
PairFind LANES_NAME(pairs_find);

#define TINY 1e-36F
#define OVERHANG 0.1F    // a share of an element's size, beyond its rim, in which it still collides
#define NEARER 0.8F      // parts of one skin are left alone until their distance falls to this share
#define SOLID_DEPTH 0.3F // in spacings: a point no deeper inside a solid is pushed back out

LANES_INLINE Floats3 load3(const Row rows[3], int lane) {
    return (Floats3){vload(rows[0].values + lane), vload(rows[1].values + lane),
                     vload(rows[2].values + lane)};
}

LANES_INLINE Floats3 splat3(const Row rows[3], unsigned slot) {
    return (Floats3){vsplat(rows[0].values[slot]), vsplat(rows[1].values[slot]),
                     vsplat(rows[2].values[slot])};
}

LANES_INLINE void store3(Row rows[3], int lane, Floats3 value) {
    vstore(rows[0].values + lane, value.x);
    vstore(rows[1].values + lane, value.y);
    vstore(rows[2].values + lane, value.z);
}

LANES_INLINE Floats3 lower(Floats3 a, Floats3 b) {
    return (Floats3){vmin(a.x, b.x), vmin(a.y, b.y), vmin(a.z, b.z)};
}

LANES_INLINE Floats3 higher(Floats3 a, Floats3 b) {
    return (Floats3){vmax(a.x, b.x), vmax(a.y, b.y), vmax(a.z, b.z)};
}

static void fill_cluster(const Elastic *elastic, int corners, Cluster *cluster) {
    const Skin *skin = &elastic->skin;
    for (int lane = 0; lane < BATCH; lane += LANES) {
        Floats3 low = v3_all(vsplat(INFINITY)), high = v3_negate(low), mean = {0}, center = {0};
        for (int k = 0; k < corners; k++) {
            const Ints points = vload_int(cluster->points[k].points + lane);
            const Records places = VRECORDS(skin->places, points),
                          travels = VRECORDS(elastic->travels, points);
            const Floats3 from = vread(&places, 0).xyz, travel = vread(&travels, 0).xyz;
            store3(cluster->corners[k], lane, from);
            low = lower(low, lower(from, v3_add(from, travel)));
            high = higher(high, higher(from, v3_add(from, travel)));
            center = v3_add_scaled(center, from, vsplat(1.0F / (float)corners));
            mean = v3_add_scaled(mean, travel, vsplat(1.0F / (float)corners));
        }
        // What moves fast may be stopped by something else, and then meet what kept pace with it.
        const Floats pad = (float)(skin->radius + 0.025 * skin->spacing) +
                           vmin(0.5F * v3_length(mean), vsplat((float)skin->spacing));
        store3(cluster->travel, lane, mean);
        vstore(cluster->pad.values + lane, pad);
        store3(cluster->center, lane, center);
        store3(cluster->boxes.low, lane, v3_sub(low, v3_all(pad)));
        store3(cluster->boxes.high, lane, v3_add(high, v3_all(pad)));
    }
}

void LANES_NAME(clusters_fill)(const Elastic *elastic, int corners, size_t first, size_t end) {
    const Clusters *clusters = &elastic->skin.clusters[corners - 1];
    for (size_t i = first; i < end; i++) {
        fill_cluster(elastic, corners, &clusters->items[i]);
        boxes_enclose(clusters->levels[0], i, &clusters->items[i].boxes);
    }
}

// One element of a cluster against LANES of another.
typedef struct Encounter {
    const Cluster *own, *other;
    unsigned slot;
    int lane;
    Floats3 travel; // of the first, as the others see it
    Floats reach;
    float thickness, depth;

    Floats3 normal; // towards the first
    Floats distance;
    Floats s, t; // along the two edges, or the weights of the triangle's corners 1 and 2
} Encounter;

// Whether the two come within reach along the normal.
LANES_INLINE Mask closes(const Encounter *e) {
    return e->distance + vmin(v3_dot(e->normal, e->travel), vsplat(0)) < e->reach;
}

// Sets the normal and distance from a plane, and moves the offset on to the moment of touching.
LANES_INLINE Floats3 approach(Encounter *e, Floats3 across, Floats3 offset, bool one_sided) {
    e->normal = v3_scale(across, 1 / vsqrt(vmax(v3_dot(across, across), vsplat(TINY))));
    e->distance = v3_dot(e->normal, offset);
    if (!one_sided) {
        e->normal = v3_flip(e->normal, e->distance);
        e->distance = vabs(e->distance);
    }
    const Floats closing = vmax(-v3_dot(e->normal, e->travel), vsplat(1e-12F));
    return v3_add_scaled(offset, e->travel, vclamp((e->distance - e->thickness) / closing, 0, 1));
}

// The s and t for which s u + t v is nearest to the offset. Lines that are nearly parallel have none.
LANES_INLINE Mask decompose(Encounter *e, Floats3 u, Floats3 v, Floats3 offset, float least_sine) {
    const Floats uu = v3_dot(u, u), uv = v3_dot(u, v), vv = v3_dot(v, v), area = uu * vv - uv * uv;
    const Floats along_u = v3_dot(offset, u), along_v = v3_dot(offset, v),
                 inverse = 1 / vmax(area, vsplat(TINY));
    e->s = (vv * along_u - uv * along_v) * inverse;
    e->t = (uu * along_v - uv * along_u) * inverse;
    return area > least_sine * least_sine * uu * vv;
}

LANES_INLINE Mask meet_triangles(Encounter *e, bool solid) {
    const Floats3 base = load3(e->other->corners[0], e->lane);
    const Floats3 u = v3_sub(load3(e->other->corners[1], e->lane), base);
    const Floats3 v = v3_sub(load3(e->other->corners[2], e->lane), base);
    const Floats3 offset =
        approach(e, v3_cross(u, v), v3_sub(splat3(e->own->corners[0], e->slot), base), solid);
    const Mask sound = decompose(e, u, v, offset, 0.01F);
    // A point that lies on one face of a solid is also just past the rim of the next, and behind that.
    const Floats rim =
        solid ? vclamp(e->distance * (SOLID_DEPTH / e->depth), 0.005F, OVERHANG) : vsplat(OVERHANG);
    const Mask inside = (e->s > -rim) & (e->t > -rim) & (e->s + e->t < 1 + rim);
    return sound & inside & closes(e) & (e->distance > -e->depth);
}

// Between sheets, edges that do not cross leave the work to their ends.
LANES_INLINE Mask meet_edges(Encounter *e, bool strands) {
    const Floats3 own = splat3(e->own->corners[0], e->slot), other = load3(e->other->corners[0], e->lane);
    const Floats3 u = v3_sub(own, splat3(e->own->corners[1], e->slot));
    const Floats3 v = v3_sub(load3(e->other->corners[1], e->lane), other), offset = v3_sub(own, other);
    if (!strands) {
        const Mask sound = decompose(e, u, v, approach(e, v3_cross(u, v), offset, false), 0.1F);
        return sound & closes(e) & (vmax(vabs(e->s - 0.5F), vabs(e->t - 0.5F)) < 0.5F + OVERHANG);
    }
    const Mask skew = decompose(e, u, v, offset, 0.003F);
    e->s = vselect(skew, vclamp(e->s, 0, 1), vsplat(0.5F));
    e->t = vclamp(v3_dot(v3_add_scaled(offset, u, -e->s), v) / v3_dot(v, v), 0, 1);
    e->s = vclamp(v3_dot(v3_add_scaled(offset, v, -e->t), u) / v3_dot(u, u), 0, 1);
    const Floats3 gap = v3_add_scaled(v3_add_scaled(offset, u, -e->s), v, -e->t);
    e->distance = v3_length(gap);
    e->normal = v3_scale(gap, 1 / vmax(e->distance, vsplat(1e-18F)));
    return closes(e) & (e->distance > 1e-3F * e->thickness);
}

LANES_INLINE Mask pierces(Encounter *e) {
    const Floats3 base = load3(e->other->corners[0], e->lane);
    const Floats3 u = v3_sub(load3(e->other->corners[1], e->lane), base);
    const Floats3 v = v3_sub(load3(e->other->corners[2], e->lane), base), across = v3_cross(u, v);
    const Floats3 from = v3_sub(splat3(e->own->corners[0], e->slot), base),
                  to = v3_sub(splat3(e->own->corners[1], e->slot), base);
    const Floats before = v3_dot(from, across), after = v3_dot(to, across);
    const Mask straddles = (before < 0) ^ (after < 0);
    if (!vany(straddles))
        return straddles;
    const Mask sound = decompose(e, u, v, v3_lerp(from, to, before / (before - after)), 0.01F);
    return straddles & sound & (e->s >= 0) & (e->t >= 0) & (e->s + e->t <= 1);
}

// Other threads may be setting the same flags.
static void mark_snag(const PairSearch *search, const Encounter *e, unsigned lane) {
    for (int k = 0; k < 5; k++) {
        const int32_t point =
            k < 2 ? e->own->points[k].points[e->slot] : e->other->points[k - 2].points[e->lane + lane];
        __atomic_store_n(&search->own->skin.snagged[point], true, __ATOMIC_RELAXED);
    }
}

static void add_contact(const PairSearch *search, const Encounter *e, unsigned lane, ContactList *list) {
    const float s = e->s[lane], t = e->t[lane];
    const bool edges = search->corners == 2;
    Contact contact = {.normal = {e->normal.x[lane], e->normal.y[lane], e->normal.z[lane], 0},
                       .weights = {edges ? 1 - s : 1, edges ? s : s + t - 1, edges ? t - 1 : -s, -t},
                       .count = 4,
                       .friction = (float)contact_friction(search->own->friction, search->other->friction)};
    Vec3 at_rest = {0};
    bool snagged[2] = {false};
    for (int k = 0; k < 4; k++) {
        const bool own = k < search->corners;
        const Elastic *elastic = own ? search->own : search->other;
        const int32_t point = own ? e->own->points[k].points[e->slot]
                                  : e->other->points[k - search->corners].points[e->lane + lane];
        contact.slots[k] = &elastic->moves[point];
        snagged[own] |= elastic->skin.snagged[point];
        at_rest = vec3_add_scaled(at_rest, vec3_sub(elastic->starts[point], search->own->starts[0]),
                                  contact.weights[k]);
    }
    double thickness = e->thickness;
    if (search->own == search->other) { // what lies close at rest may stay so
        const double apart = vec3_length(at_rest);
        if ((snagged[0] && snagged[1]) || (search->own->skin.solid && apart < 2 * search->own->skin.spacing))
            return;
        thickness = scalar_min(thickness, 0.5 * apart);
    }
    contact.gap = (float)(e->distance[lane] - thickness);
    contact_add(list, contact, search->step);
}

typedef struct Box {
    Floats3 low, high; // the same in all lanes
} Box;

LANES_INLINE Box box_at(const Boxes *boxes, unsigned slot, float margin) {
    const Floats3 wider = v3_all(vsplat(margin));
    return (Box){v3_sub(splat3(boxes->low, slot), wider), v3_add(splat3(boxes->high, slot), wider)};
}

LANES_INLINE Mask overlaps(const Boxes *boxes, int lane, Box box) {
    const Floats3 above = v3_sub(load3(boxes->low, lane), box.high),
                  below = v3_sub(box.low, load3(boxes->high, lane));
    return v3_largest(higher(above, below)) <= 0;
}

LANES_INLINE unsigned all_overlaps(const Boxes *boxes, Box box) {
    unsigned bits = 0;
    for (int lane = 0; lane < BATCH; lane += LANES)
        bits |= vbits(overlaps(boxes, lane, box)) << lane;
    return bits;
}

// Those of the element's own skin that have come nearer to it. In a smooth sheet there are none.
LANES_INLINE Mask crowding(const Encounter *e) {
    const Floats3 now = v3_sub(load3(e->other->center, e->lane), splat3(e->own->center, e->slot));
    const Floats3 rest = v3_sub(load3(e->other->rest_center, e->lane), splat3(e->own->rest_center, e->slot));
    return v3_dot(now, now) < NEARER * NEARER * v3_dot(rest, rest);
}

// Those that share no point with the element, and within one cluster only the later ones.
LANES_INLINE Mask strangers(const Encounter *e, int corners, int other_corners) {
    Mask mask = vlane_numbers() + e->lane > (e->own == e->other ? (int)e->slot : -1);
    for (int k = 0; k < corners; k++)
        for (int j = 0; j < other_corners; j++)
            mask &= vload_int(e->other->points[j].points + e->lane) != e->own->points[k].points[e->slot];
    return mask;
}

LANES_INLINE void meet_clusters(const PairSearch *search, int corners, int other_corners, Encounter *e,
                                Box of_other, ContactList *list) {
    const Skin *own = &search->own->skin, *other = &search->other->skin;
    const bool strands = own->triangles.count == 0 || other->triangles.count == 0;
    // The likely pairs are listed first, with no branch to guess.
    uint16_t likely[BATCH];
    unsigned slots = 0;
    FOR_BITS (slot, all_overlaps(&e->own->boxes, of_other) & ((1U << e->own->count) - 1)) {
        e->slot = slot;
        const Box box = box_at(&e->own->boxes, slot, e->depth);
        unsigned bits = 0;
        for (e->lane = 0; e->lane < BATCH; e->lane += LANES) {
            const Mask near = overlaps(&e->other->boxes, e->lane, box);
            bits |= vbits(own == other ? near & crowding(e) : near) << e->lane;
        }
        likely[slot] = (uint16_t)(bits & ((1U << e->other->count) - 1));
        slots |= (unsigned)(likely[slot] != 0) << slot;
    }
    FOR_BITS (slot, slots) {
        e->slot = slot;
        for (e->lane = 0; e->lane < BATCH; e->lane += LANES) {
            unsigned bits = likely[slot] >> e->lane & ((1U << LANES) - 1);
            if (own == other && bits)
                bits &= vbits(strangers(e, corners, other_corners));
            if (!bits)
                continue;
            if (corners + other_corners == 5) {
                FOR_BITS (lane, bits & vbits(pierces(e)))
                    mark_snag(search, e, lane);
                continue;
            }
            e->travel = v3_sub(splat3(e->own->travel, slot), load3(e->other->travel, e->lane));
            e->reach = e->own->pad.values[slot] + vload(e->other->pad.values + e->lane);
            bits &= vbits(corners == 1 ? meet_triangles(e, other->solid) : meet_edges(e, strands));
            FOR_BITS (lane, bits)
                add_contact(search, e, lane, list);
        }
    }
}

static void meet_tree(const PairSearch *search, Encounter *e, size_t cluster, ContactList *list) {
    const Clusters *own = &search->own->skin.clusters[search->corners - 1];
    const Clusters *other = &search->other->skin.clusters[search->other_corners - 1];
    const Box box = box_at(&own->levels[0][cluster / BATCH], cluster % BATCH, e->depth);
    struct {
        int level;
        size_t number;
    } pending[CLUSTER_LEVELS * BATCH];
    pending[0].level = other->top, pending[0].number = 0;
    e->own = &own->items[cluster];
    for (int count = 1; count-- > 0;) {
        const int level = pending[count].level;
        const size_t first = pending[count].number * BATCH;
        const Boxes *boxes = &other->levels[level][first / BATCH];
        FOR_BITS (slot, all_overlaps(boxes, box)) {
            if (own == other && first + slot < cluster >> 4 * level) // that pair is met from its other side
                continue;
            if (level > 0) {
                pending[count].level = level - 1, pending[count].number = first + slot;
                count++;
                continue;
            }
            e->other = &other->items[first + slot];
            if (search->corners == 1)
                meet_clusters(search, 1, 3, e, box_at(boxes, slot, e->depth), list);
            else if (search->other_corners == 2)
                meet_clusters(search, 2, 2, e, box_at(boxes, slot, 0), list);
            else
                meet_clusters(search, 2, 3, e, box_at(boxes, slot, 0), list);
        }
    }
}

void LANES_NAME(pairs_find)(const PairSearch *search, size_t first, size_t end, ContactList *list) {
    const Skin *own = &search->own->skin, *other = &search->other->skin;
    Encounter e = {.thickness = (float)(own->radius + other->radius),
                   .depth =
                       search->corners == 1 && other->solid ? SOLID_DEPTH * (float)other->spacing : 1e-18F};
    for (size_t i = first; i < end; i++)
        meet_tree(search, &e, i, list);
}
