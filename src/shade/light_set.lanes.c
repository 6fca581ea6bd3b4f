// Picks among the lights: first among the distant ones, the beams and the tree, by what each is likely to
// give.
#include "math/lanes_sobol.h"
#include "shade/light_lanes.h"

#define ADDRESS_OF(name) &LANES_NAME(light_##name),
const LightType *const light_types[] = {LIGHT_TYPES(ADDRESS_OF) EMITTER_TYPES(ADDRESS_OF)};

// The estimates know nothing of shadows, so no group is ever starved.
static const float LEAST_GROUP_CHANCE = 0.15F;

typedef struct Branch {
    Floats worth;
    Ints link, first;
} Branch;

// Estimates the irradiance from a cluster. It is zero only if none of the cluster's lights can give any.
LANES_INLINE Branch weigh_branch(const LightQuery *query, const Records *nodes, size_t offset) {
    const Floats4 center = vread(nodes, offset + offsetof(LightCluster, center)),
                  half = vread(nodes, offset + offsetof(LightCluster, half_size));
    const Floats4 facing = vread(nodes, offset + offsetof(LightCluster, facing));
    const Floats3 way = v3_sub(center.xyz, query->point), sizes = v3_abs(query->normal);
    const Floats square = vmax(vmax(v3_dot(way, way), v3_dot(half.xyz, half.xyz)), vsplat(1e-30F)),
                 distance = vsqrt(square), inverse = 1 / square; // both at once: each level waits for them
    const Floats height =
        vselect(v3_sum(sizes) > 0, v3_dot(query->normal, way) + v3_dot(sizes, half.xyz), distance);
    const Floats cosines = vmin(vmax(height, vsplat(0)), distance) *
                           vmin(v3_dot(facing.xyz, v3_add(v3_abs(way), half.xyz)), distance) * inverse;
    return (Branch){vclamp(center.w * inverse * cosines, 0, 1e37F), (Ints)half.w, (Ints)facing.w};
}

// The same for a beam.
static Floats weigh_beam(const LightQuery *query, int32_t light) {
    LightQuery own = {.set = query->set,
                      .lights = VRECORDS(query->set->lights.items, vsplat_int(light)),
                      .time = query->time};
    BulbShape bulb;
    light_bulb_shape(&own, &bulb);
    const Floats3 offset = v3_sub(query->point, bulb.apex), way = v3_sub(bulb.position, query->point);
    const Mask inside =
        v3_length(v3_cross(offset, bulb.axis)) * bulb.cosine <= v3_dot(offset, bulb.axis) * bulb.sine;
    const Floats distance = vmax(vmax(v3_length(way), bulb.radius), vsplat(1e-15F));
    const Floats cosine = vselect(v3_largest(v3_abs(query->normal)) > 0,
                                  (v3_dot(query->normal, way) + bulb.radius) / distance + 1e-4F, vsplat(1));
    return vkeep(inside & (cosine > 0), vmin(light_bulb_irradiance(&bulb, distance) * cosine, vsplat(1e35F)));
}

// Of the first of two groups.
LANES_INLINE Floats group_share(Floats first, Floats second) {
    return vselect(
        second > 0,
        vkeep(first > 0, vclamp(first / (first + second), LEAST_GROUP_CHANCE, 1 - LEAST_GROUP_CHANCE)),
        vsplat(1));
}

typedef struct Shares {
    Floats distant;
    Floats beams; // of the rest
} Shares;

LANES_INLINE Shares share_out(const LightQuery *query, Floats beam_worths[LIGHT_MOST_BEAMS]) {
    const LightSet *set = query->set;
    const bool any_distant = set->distant_irradiance > 0;
    if (!set->beam_count && !(any_distant && set->tree.nodes.count))
        return (Shares){vsplat(any_distant)};
    Floats tree = {0}, beams = {0};
    if (set->tree.nodes.count) {
        const Records root = VRECORDS(set->tree.nodes.items, vsplat_int(0));
        tree = weigh_branch(query, &root, 0).worth;
    }
    for (int i = 0; i < set->beam_count; i++) {
        beam_worths[i] = weigh_beam(query, set->beams[i]);
        beams += beam_worths[i];
    }
    return (Shares){any_distant ? group_share(vsplat(0.5F * set->distant_irradiance), tree + beams)
                                : vsplat(0),
                    set->beam_count ? group_share(beams, tree) : vsplat(0)};
}

Floats light_set_distant_share(const LightQuery *query) {
    Floats beam_worths[LIGHT_MOST_BEAMS];
    return share_out(query, beam_worths).distant;
}

// Takes the second choice where `second` is set, and stretches what is left of `u` over the unit interval
// again.
LANES_INLINE void choose(Mask active, Mask second, Floats first_chance, Floats *u, Floats *chance) {
    const Floats own = vselect(second, 1 - first_chance, first_chance);
    *u = vselect(active, vclamp((*u - vkeep(second, first_chance)) / own, 0x1p-24F, 1 - 0x1p-24F), *u);
    *chance = vselect(active, *chance * own, *chance);
}

// Goes down to a light: the one of the given rank, or without ranks one that `u` picks.
LANES_INLINE Ints descend(const LightQuery *query, Mask active, const Ints *rank, Floats *u, Floats *chance) {
    const LightCluster *nodes = query->set->tree.nodes.items;
    Ints link = vselect_int(active, vsplat_int(nodes[0].link), vsplat_int(~0));
    for (Mask inner; vany(inner = link >= 0);) {
        const Records children = VRECORDS(nodes, vselect_int(inner, link, vsplat_int(1)));
        const Branch a = weigh_branch(query, &children, 0), b = weigh_branch(query, &children, sizeof *nodes);
        const Mask lit = a.worth + b.worth > 0;
        const Floats share = vkeep(lit, a.worth / (a.worth + b.worth));
        const Mask second = rank ? *rank >= b.first : *u >= share;
        choose(inner, second, share, u, chance);
        *chance = vkeep(lit | ~inner, *chance);
        link = vselect_int(inner, vselect_int(second, b.link, a.link), link);
    }
    return ~link;
}

static Ints pick_distant(const LightSet *set, Mask active, Floats *u, Floats *chance) {
    Ints light = {0};
    float left = 1;
    for (size_t i = 0; i < set->distant.count; i++) {
        const float own = set->lights.items[set->distant.items[i]].chance;
        if (own == 0)
            continue;
        const Floats share = vsplat(set->distant.items[i] == set->last_distant ? 1 : fminf(own / left, 1));
        const Mask later = *u >= share;
        choose(active, later, share, u, chance);
        light = vselect_int(active & ~later, vsplat_int(set->distant.items[i]), light);
        active &= later;
        left = fmaxf(left - own, 1e-30F);
    }
    return light;
}

// Points the query at copies of the emitters that change, as they are at its time. Returns the lanes whose
// emitter is there.
static Mask catch_up(LightQuery *query, Mask changing, Light copies[LANES]) {
    Mask present = vsplat_int(-1);
    FOR_BITS (lane, vbits(changing)) {
        Light *light = &copies[lane];
        *light = *(const Light *)query->lights.at[lane];
        query->lights.at[lane] = light;
        const Part *part = query->world->instances.items[light->instance].part;
        light_fit_emitter(light, part, phase_of(query->time[lane], part->step_count));
        present[lane] = -(world_has(query->world, (size_t)light->instance, query->time[lane]) &&
                          part_has(part, (size_t)light->primitive, query->time[lane]));
    }
    return present;
}

void light_set_sample(LightQuery *query, Mask active, Uints pick, Uints spread, LightSample *result) {
    const LightSet *set = query->set;
    Floats u = vunit(pick), chance = vsplat(1), beam_worths[LIGHT_MOST_BEAMS];
    const Shares shares = share_out(query, beam_worths);
    *result = (LightSample){.distant_share = shares.distant};
    Mask nearby = u >= result->distant_share;
    choose(active, nearby, result->distant_share, &u, &chance);
    Ints light = pick_distant(set, active & ~nearby, &u, &chance);
    if (set->beam_count) {
        const Mask beamed = active & nearby & (u < shares.beams);
        choose(active & nearby, ~beamed, shares.beams, &u, &chance);
        light |= light_pick_listed(set->beams, beam_worths, set->beam_count, beamed, &u, &chance);
        nearby &= ~beamed;
    }
    if (set->tree.nodes.count)
        light |= descend(query, active & nearby, NULL, &u, &chance);
    // The pick's remainder keeps each light's samples stratified, until too few of its bits are left.
    if (vany(chance < 0x1p-10F))
        u = vselect(chance < 0x1p-10F, vunit(vhash(pick)), u);

    query->lights = VRECORDS(set->lights.items, light);
    const Ints word = (Ints)vread(&query->lights, offsetof(Light, strength)).w, kind = word & UINT16_MAX;
    active &= chance > 0;
    Light copies[LANES];
    const Mask changing = active & ((word & LIGHT_CHANGES << 16) != 0);
    if (vany(changing))
        active &= catch_up(query, changing, copies);
    result->varies = active & ((word & LIGHT_VARIES << 16) != 0);
    for (unsigned left = vbits(active); left;) {
        const int32_t current = kind[__builtin_ctz(left)];
        const Mask same = query->active = active & (kind == current);
        LightSample own;
        light_types[current]->sample(query, u, vunit(spread), &own);
        result->direction = v3_select(same, own.direction, result->direction);
        result->weight = v3_select(same, v3_scale(own.weight, 1 / chance), result->weight);
        result->pdf = vselect(same & ((word & LIGHT_HIDDEN << 16) == 0), own.pdf * chance, result->pdf);
        result->end = v3_select(same, own.end, result->end);
        result->distant |= same & own.distant;
        left &= ~vbits(same);
    }
    if (vany(changing))
        query->lights = VRECORDS(set->lights.items, light);
}

Floats light_set_hit_pdf(LightQuery *query, Mask active, Ints light, const LightHit *hit) {
    const LightSet *set = query->set;
    const Ints rank = vgather_int(set->tree.ranks.items, light & active);
    Floats unused = {0}, pdf = {0};
    active &= rank >= 0;
    if (!vany(active))
        return pdf;
    Floats beam_worths[LIGHT_MOST_BEAMS];
    const Shares shares = share_out(query, beam_worths);
    Floats chance = (1 - shares.distant) * (1 - shares.beams);
    descend(query, active, &rank, &unused, &chance);
    query->lights = VRECORDS(set->lights.items, light & active);
    const Ints word = (Ints)vread(&query->lights, offsetof(Light, strength)).w, kind = word & UINT16_MAX;
    Light copies[LANES];
    catch_up(query, active & ((word & LIGHT_CHANGES << 16) != 0), copies);
    for (unsigned left = vbits(active); left;) {
        const int32_t current = kind[__builtin_ctz(left)];
        const Mask same = query->active = active & (kind == current);
        Floats own;
        light_types[current]->hit_pdf(query, hit, &own);
        pdf = vselect(same & (chance > 0), own * chance, pdf);
        left &= ~vbits(same);
    }
    query->lights = (Records){0};
    return pdf;
}

void light_set_escape(const LightSet *set, const Floats3 *direction, Floats ray_pdf, Floats distant_share,
                      Floats3 *radiance) {
    *radiance = (Floats3){0};
    for (size_t i = 0; i < set->distant.count; i++) {
        const Light *light = &set->lights.items[set->distant.items[i]];
        Floats3 own;
        Floats pdf;
        light_types[light->kind]->escape(light, direction, &own, &pdf);
        *radiance =
            v3_add_scaled(*radiance, own, light_mis_weight(ray_pdf, pdf * light->chance * distant_share));
    }
}
