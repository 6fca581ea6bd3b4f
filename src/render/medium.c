// An even medium is sampled in closed form. A cloud is tracked against its greatest density, with weights for
// the colour channels (Kutz et al., "Spectral and Decomposition Tracking", 2017).
// Simulated smoke is crossed in jittered steps, which skip its empty bricks.
#include "render/medium.h"

#include "geom/gas.h"

enum { MOST_STEPS = 100000 }; // through a cloud, after which the light counts as lost

static const double LONGEST_PASSAGE = 1e15;

typedef struct Coefficients {
    Vec3 absorption, scattering, emission;
    double anisotropy; // weighted by the sum of the scattering's channels
} Coefficients;

// A step through smoke has at most this optical depth, and a length between these numbers of cells.
static const double STEP_DEPTH = 0.4, SHORTEST_STEP = 1, LONGEST_STEP = 4;

// A volume whose density or emission has a texture, or that holds simulated smoke.
typedef struct Cloud {
    int material;
    Vec3 origin, direction; // of the passage, in its space
    const Gas *gas;         // may be NULL
    Vec3 start, heading;    // of the passage, in the gas's grid
    double extinction;      // at most, where the density is 1
    float time;             // in seconds
} Cloud;

typedef struct Medium {
    Coefficients even;
    Cloud clouds[INSIDE_MOST];
    int cloud_count;
    double majorant; // no channel's extinction is ever greater
    bool subsurface, smoky;
} Medium;

static double sum(Vec3 a) {
    return a.x + a.y + a.z;
}

static Vec3 decay(Vec3 extinction, double length) {
    const double first = extinction.x > 0 ? scalar_exp(-extinction.x * length) : 1;
    if (extinction.x == extinction.y && extinction.y == extinction.z)
        return vec3_all(first);
    return (Vec3){first, scalar_exp(-extinction.y * length), scalar_exp(-extinction.z * length)};
}

static inline void add_matter(Coefficients *total, const Material *matter, double density) {
    const Vec3 scattering = vec3_scale(vec3_from_float(matter->scattering), density);
    total->absorption = vec3_add_scaled(total->absorption, vec3_from_float(matter->absorption), density);
    total->scattering = vec3_add(total->scattering, scattering);
    total->anisotropy += matter->anisotropy * sum(scattering);
    if (matter->kind == MATERIAL_volume) // the others glow from their surface
        total->emission = vec3_add_scaled(total->emission, vec3_from_float(matter->emission), density);
}

static const Gas *gas_of(const Snapshot *snapshot, Enclosure solid) {
    return snapshot->appearances.items[solid.instance].geometry->gas;
}

static void add_cloud(const Snapshot *snapshot, const Passage *passage, Enclosure solid, Medium *medium) {
    const Instance *instance = &snapshot->world.instances.items[solid.instance];
    const Material *volume = &snapshot->materials.list.items[solid.material];
    Affine place = affine_from_float(&instance->world_from_local), inverse = affine_identity();
    affine_invert(&place, &inverse);
    const double densest =
        vec3_largest(vec3_add(vec3_from_float(volume->absorption), vec3_from_float(volume->scattering)));
    const Gas *gas = gas_of(snapshot, solid);
    Cloud *cloud = &medium->clouds[medium->cloud_count++];
    *cloud = (Cloud){solid.material,
                     affine_point(&inverse, passage->origin),
                     affine_vector(&inverse, passage->direction),
                     gas,
                     .extinction = densest,
                     .time = (float)(passage->time * snapshot->exposure)};
    if (gas) {
        cloud->start = vec3_scale(vec3_sub(cloud->origin, gas->origin), 1 / gas->spacing);
        cloud->heading = vec3_scale(cloud->direction, 1 / gas->spacing);
        medium->smoky = true;
    }
    // A textured opacity counts as a half in the flat material. A glow needs steps even where nothing
    // absorbs.
    medium->majorant +=
        scalar_max(densest * (volume->common->opacity.texture ? 2 : 1),
                   vec3_largest(vec3_from_float(volume->emission)) > 0 ? 16 / passage->length : 0);
}

static void gather(const Snapshot *snapshot, Passage *passage, Medium *medium) {
    const Inside *inside = passage->inside;
    const Enclosure *top = inside_top(snapshot, inside);
    passage->length = scalar_clamp(passage->length, 1e-30, LONGEST_PASSAGE);
    medium->even = (Coefficients){0};
    medium->cloud_count = 0;
    medium->majorant = 0;
    medium->smoky = false;
    medium->subsurface = top && snapshot->materials.list.items[top->material].kind == MATERIAL_subsurface;
    if (medium->subsurface)
        medium->even =
            (Coefficients){vec3_from_float(inside->absorption), vec3_from_float(inside->scattering)};
    else if (top)
        add_matter(&medium->even, &snapshot->materials.list.items[top->material], 1);

    for (int i = 0; i < inside->count; i++) {
        const Enclosure solid = inside->items[i];
        const Material *volume = &snapshot->materials.list.items[solid.material];
        bool skipped = volume->kind != MATERIAL_volume || (top && !inside_outranks(snapshot, solid, *top));
        for (int k = 0; k < i; k++)
            skipped |= inside->items[k].instance == solid.instance;
        if (!skipped &&
            (material_is_cloudy(volume) || volume->traits & TRAIT_VARIES || gas_of(snapshot, solid)))
            add_cloud(snapshot, passage, solid, medium);
        else if (!skipped)
            add_matter(&medium->even, volume, 1);
    }
    medium->majorant += vec3_largest(vec3_add(medium->even.absorption, medium->even.scattering));
}

static bool is_plain(const Snapshot *snapshot, const Cloud *cloud) {
    const Material *volume = &snapshot->materials.list.items[cloud->material];
    return !material_is_cloudy(volume) && !(volume->traits & TRAIT_VARIES);
}

LANES_INLINE GasPoint smoke_at(const Cloud *cloud, double distance) {
    return cloud->gas
               ? gas_at(cloud->gas, vec3_add_scaled(cloud->start, cloud->heading, distance), cloud->time)
               : (GasPoint){1};
}

static void add_textured(const Snapshot *snapshot, const Passage *passage, const Cloud *cloud,
                         double distance, double factor, Coefficients *total) {
    const MaterialSet *materials = &snapshot->materials;
    const TexturePoint point = {
        .position = vec3_add_scaled(cloud->origin, cloud->direction, distance),
        .world_position =
            vec3_add(vec3_add_scaled(passage->origin, passage->direction, distance), snapshot->center),
        .vertex_color = vec3_all(1)};
    const Material *volume = &materials->list.items[cloud->material];
    const int texture = volume->params->density.texture;
    const double density =
        texture ? scalar_min(texture_number(&materials->textures, texture, &point, TEXTURE_DATA), 1) : 1;
    Material here;
    if (density > 0 && volume->traits & TRAIT_VARIES) {
        material_at(materials, cloud->material, &point, 0, &here, NULL);
        volume = &here;
    }
    if (density > 0)
        add_matter(total, volume, density * factor);
}

static inline Coefficients coefficients_at(const Snapshot *snapshot, const Passage *passage,
                                           const Medium *medium, double distance) {
    Coefficients total = medium->even;
    for (const Cloud *cloud = medium->clouds; cloud < medium->clouds + medium->cloud_count; cloud++) {
        const GasPoint smoke = smoke_at(cloud, distance);
        if (cloud->gas && smoke.shade > 0 && passage->sees_flames)
            total.emission = vec3_add(total.emission, gas_glow(cloud->gas, smoke.shade));
        if (smoke.density > 0 && is_plain(snapshot, cloud))
            add_matter(&total, &snapshot->materials.list.items[cloud->material], smoke.density);
        else if (smoke.density > 0)
            add_textured(snapshot, passage, cloud, distance, smoke.density, &total);
    }
    return total;
}

static double free_path(double u, double rate) {
    return rate > 0 ? -scalar_log(1 - u) / rate : INFINITY;
}

// The integral of exp(-extinction * t) over the length.
static double glow_length(double extinction, double length) {
    const double depth = extinction * length;
    return depth < 1e-6 ? length : (1 - scalar_exp(-depth)) / extinction;
}

static Vec3 glow_lengths(Vec3 extinction, double length) {
    return (Vec3){glow_length(extinction.x, length), glow_length(extinction.y, length),
                  glow_length(extinction.z, length)};
}

// Leaves `u` spread from 0 to 1 again.
static int pick_channel(Vec3 chances, double *u) {
    int channel = 0;
    for (; channel < 2 && *u >= vec3_axis(chances, channel); channel++)
        *u -= vec3_axis(chances, channel);
    *u = scalar_clamp(*u / vec3_axis(chances, channel), 0, 1 - 1e-12);
    return channel;
}

// Distances follow the scattering of one channel, picked by how much of the path's light it carries.
// Absorption only weighs, so a medium that does not scatter has no noise.
static MediumEvent sample_even(const Coefficients *even, const Passage *passage, Vec3 throughput, double u) {
    const double length = passage->length;
    const Vec3 extinction = vec3_add(even->absorption, even->scattering),
               chances = vec3_scale(throughput, 1 / sum(throughput));
    MediumEvent event = {.scattering = even->scattering, .extinction = extinction};
    if (sum(even->emission) > 0)
        event.emission = vec3_mul(even->emission, glow_lengths(extinction, length));
    if (passage->wants_haze)
        event.haze = vec3_mul(even->scattering, glow_lengths(extinction, length));
    const int channel = pick_channel(chances, &u);
    event.distance = free_path(u, vec3_axis(even->scattering, channel));
    event.scattered = event.distance < length;

    const double travelled = scalar_min(event.distance, length);
    const Vec3 unscattered = decay(even->scattering, travelled),
               density = event.scattered ? vec3_mul(unscattered, even->scattering) : unscattered;
    const double pdf = vec3_dot(chances, density);
    event.weight =
        pdf > 0 ? vec3_scale(vec3_mul(density, decay(even->absorption, travelled)), 1 / pdf) : vec3_all(0);
    event.anisotropy = sum(even->scattering) > 0 ? even->anisotropy / sum(even->scattering) : 0;
    return event;
}

static Vec3 null_share(const Coefficients *here, double majorant) {
    return vec3_max(vec3_add_scaled(vec3_all(1), vec3_add(here->absorption, here->scattering), -1 / majorant),
                    vec3_all(0));
}

// Russian roulette, which ends the long walks through a cloud that little light survives.
static bool survives(Vec3 *weight, Random *random) {
    const double chance = vec3_largest(*weight) * 10;
    if (chance < 1)
        *weight = random_unit(random) < chance ? vec3_scale(*weight, 1 / chance) : vec3_all(0);
    return vec3_largest(*weight) > 0;
}

static MediumEvent track(const Snapshot *snapshot, Passage *passage, const Medium *medium, Vec3 throughput,
                         double u) {
    MediumEvent event = {.weight = vec3_all(1)};
    for (int step = 0; step < MOST_STEPS && survives(&event.weight, &passage->random); step++) {
        event.distance += free_path(step ? random_unit(&passage->random) : u, medium->majorant);
        if (event.distance >= passage->length)
            return event;
        const Coefficients here = coefficients_at(snapshot, passage, medium, event.distance);
        event.emission =
            vec3_add_scaled(event.emission, vec3_mul(event.weight, here.emission), 1 / medium->majorant);
        const Vec3 carried = vec3_mul(throughput, event.weight),
                   turned = vec3_scale(here.scattering, 1 / medium->majorant),
                   passed = null_share(&here, medium->majorant);
        const double chance = vec3_dot(carried, turned) / vec3_dot(carried, vec3_add(turned, passed));
        if (isnan(chance)) // all of it was absorbed
            break;
        event.scattered = random_unit(&passage->random) < chance;
        event.weight = vec3_mul(event.weight, event.scattered ? vec3_scale(turned, 1 / chance)
                                                              : vec3_scale(passed, 1 / (1 - chance)));
        if (event.scattered) {
            event.anisotropy = here.anisotropy / sum(here.scattering);
            event.haze = event.weight;
            return event;
        }
    }
    event.weight = vec3_all(0);
    return event;
}

// The brick that the passage is in just after a distance, or NULL outside the grid. Shortens `end` to where
// it leaves.
static const GasBrick *brick_at(const Cloud *cloud, double distance, double *end) {
    const Gas *gas = cloud->gas;
    const double starts[3] = {cloud->start.x, cloud->start.y, cloud->start.z},
                 headings[3] = {cloud->heading.x, cloud->heading.y, cloud->heading.z};
    int index = 0;
    bool within = true;
    for (int axis = 2; axis >= 0; axis--) {
        const double heading = headings[axis],
                     place = starts[axis] + heading * distance + copysign(1e-6, heading);
        const int count = gas->brick_counts[axis],
                  brick = (int)scalar_clamp(place / GAS_BRICK + 1, 0, count + 1) - 1,
                  next = brick + (heading > 0);
        if (heading != 0 && next >= 0 && next <= count)
            *end = scalar_min(*end, (next * GAS_BRICK - starts[axis]) / heading);
        within &= brick >= 0 && brick < count;
        index = index * count + brick;
    }
    return within ? &(cloud->time != 0 ? gas->swept_bricks : gas->bricks)[index] : NULL;
}

// A part of a passage through smoke, in steps of one length.
typedef struct Leg {
    double start, end, step;
    int steps;
    bool uneven, glows;
} Leg;

// Returns false at the end of the passage.
static bool next_leg(const Passage *passage, const Medium *medium, Leg *leg) {
    *leg = (Leg){leg->end, passage->length};
    double rate = 0; // of steps in a metre
    for (const Cloud *cloud = medium->clouds; cloud < medium->clouds + medium->cloud_count; cloud++) {
        if (!cloud->gas) {
            rate = scalar_max(rate, scalar_max(cloud->extinction / STEP_DEPTH, 16 / passage->length));
            continue;
        }
        const GasBrick *brick = brick_at(cloud, leg->start, &leg->end);
        const bool glows = brick && brick->glows && passage->sees_flames;
        if (!brick || !(glows || brick->densest > 0))
            continue;
        leg->glows |= glows;
        const double cells = vec3_length(cloud->heading),
                     wanted = glows ? INFINITY : brick->densest * cloud->extinction / STEP_DEPTH;
        rate = scalar_max(rate, scalar_clamp(wanted, cells / LONGEST_STEP, cells / SHORTEST_STEP));
    }
    leg->uneven = rate > 0;
    leg->steps = 1 + (int)scalar_clamp((leg->end - leg->start) * rate, 0, 256);
    leg->step = (leg->end - leg->start) / leg->steps;
    return leg->end > leg->start;
}

// The mean over a leg, in which no flames are seen. One plain smoke needs only its densities added up.
static Coefficients leg_mean(const Snapshot *snapshot, const Passage *passage, const Medium *medium,
                             const Leg *leg, double jitter) {
    Coefficients mean = medium->even;
    for (const Cloud *cloud = medium->clouds; leg->uneven && cloud < medium->clouds + medium->cloud_count;
         cloud++) {
        const bool plain = is_plain(snapshot, cloud);
        double total = 0;
        for (int i = 0; i < leg->steps; i++) {
            const double distance = leg->start + (i + jitter) * leg->step,
                         density = smoke_at(cloud, distance).density;
            total += density;
            if (!plain && density > 0)
                add_textured(snapshot, passage, cloud, distance, density / leg->steps, &mean);
        }
        if (plain)
            add_matter(&mean, &snapshot->materials.list.items[cloud->material], total / leg->steps);
    }
    return mean;
}

// Adds what one step gives off and scatters, and dims what lies behind it.
static void gather_glow(const Coefficients *here, double step, Vec3 *seen, MediumEvent *event) {
    const Vec3 extinction = vec3_add(here->absorption, here->scattering);
    double lengths[3];
    for (int i = 0; i < 3; i++) {
        const double depth = vec3_axis(extinction, i) * step;
        lengths[i] = depth < 1 ? step / (1 + depth * (0.5 + depth * (1.0 / 12))) // within 0.1%
                               : glow_length(vec3_axis(extinction, i), step);
    }
    const Vec3 shown = vec3_mul(*seen, (Vec3){lengths[0], lengths[1], lengths[2]});
    event->emission = vec3_add(event->emission, vec3_mul(shown, here->emission));
    event->haze = vec3_add(event->haze, vec3_mul(shown, here->scattering));
    *seen = vec3_sub(*seen, vec3_mul(shown, extinction));
}

static bool may_glow(const Snapshot *snapshot, const Passage *passage, const Medium *medium) {
    bool glows = sum(medium->even.emission) > 0;
    for (const Cloud *cloud = medium->clouds; cloud < medium->clouds + medium->cloud_count; cloud++)
        glows |= (passage->sees_flames && cloud->gas && cloud->gas->flame_count) ||
                 sum(vec3_from_float(snapshot->materials.list.items[cloud->material].emission)) > 0;
    return glows;
}

// As sample_even, with coefficients that change from step to step. The glow and haze are those of the whole
// passage, wherever the path scatters, so that they have no noise from that choice.
static MediumEvent march(const Snapshot *snapshot, Passage *passage, const Medium *medium, Vec3 throughput,
                         double u) {
    const Vec3 chances = vec3_scale(throughput, 1 / sum(throughput));
    const int channel = pick_channel(chances, &u);
    const double goal = free_path(u, 1), jitter = random_unit(&passage->random);
    const bool glows = may_glow(snapshot, passage, medium), whole = glows || passage->wants_haze;
    const double least_seen = glows ? 1e-5 : 0.03;
    MediumEvent event = {0};
    Vec3 absorbed = {0}, scattered = {0}, seen = vec3_all(1), last = vec3_all(1);
    for (Leg leg = {0};
         (!event.scattered || (whole && sum(seen) > least_seen)) && next_leg(passage, medium, &leg);) {
        // A leg is taken in one step, unless it matters where in it things are.
        const Coefficients mean =
            leg.glows ? medium->even : leg_mean(snapshot, passage, medium, &leg, jitter);
        const double length = leg.end - leg.start;
        if (!leg.glows && (event.scattered ||
                           vec3_axis(vec3_add_scaled(scattered, mean.scattering, length), channel) <= goal))
            leg = (Leg){leg.start, leg.end, length, 1};
        for (int i = 0; i < leg.steps && (whole || !event.scattered); i++) {
            const Coefficients here =
                leg.uneven ? coefficients_at(snapshot, passage, medium, leg.start + (i + jitter) * leg.step)
                           : mean;
            if (whole)
                gather_glow(&here, leg.step, &seen, &event);
            if (event.scattered)
                continue;
            const double rate = vec3_axis(here.scattering, channel),
                         left = goal - vec3_axis(scattered, channel);
            event.scattered = rate > 0 && rate * leg.step > left;
            const double way = event.scattered ? left / rate : leg.step;
            absorbed = vec3_add_scaled(absorbed, here.absorption, way);
            scattered = vec3_add_scaled(scattered, here.scattering, way);
            if (event.scattered) {
                event.distance = leg.start + i * leg.step + way;
                event.anisotropy = here.anisotropy / sum(here.scattering);
                last = here.scattering;
            }
        }
    }
    const Vec3 density = vec3_mul(decay(scattered, 1), last);
    const double pdf = vec3_dot(chances, density);
    event.weight = pdf > 0 ? vec3_scale(vec3_mul(density, decay(absorbed, 1)), 1 / pdf) : vec3_all(0);
    return event;
}

static Vec3 march_transmittance(const Snapshot *snapshot, Passage *passage, const Medium *medium) {
    const double jitter = random_unit(&passage->random), opaque = 14;
    Vec3 depth = {0};
    for (Leg leg = {0}; next_leg(passage, medium, &leg);) {
        const Coefficients mean = leg_mean(snapshot, passage, medium, &leg, jitter);
        depth = vec3_add_scaled(depth, vec3_add(mean.absorption, mean.scattering), leg.end - leg.start);
        if (depth.x > opaque && depth.y > opaque && depth.z > opaque)
            return vec3_all(0);
    }
    return decay(depth, 1);
}

MediumEvent medium_sample(const Snapshot *snapshot, Passage *passage, Vec3 throughput, double u) {
    Medium medium;
    passage->length = scalar_min(
        passage->length, inside_surfacing(snapshot, passage->inside, passage->origin, passage->direction));
    gather(snapshot, passage, &medium);
    MediumEvent event = medium.smoky         ? march(snapshot, passage, &medium, throughput, u)
                        : medium.cloud_count ? track(snapshot, passage, &medium, throughput, u)
                                             : sample_even(&medium.even, passage, throughput, u);
    event.subsurface = medium.subsurface;
    return event;
}

Vec3 medium_transmittance(const Snapshot *snapshot, Passage *passage) {
    Medium medium;
    passage->length = scalar_min(
        passage->length, inside_surfacing(snapshot, passage->inside, passage->origin, passage->direction));
    gather(snapshot, passage, &medium);
    if (medium.smoky)
        return march_transmittance(snapshot, passage, &medium);
    if (!medium.cloud_count)
        return decay(vec3_add(medium.even.absorption, medium.even.scattering), passage->length);
    Vec3 kept = vec3_all(1);
    double distance = 0;
    for (int step = 0; step < MOST_STEPS && survives(&kept, &passage->random); step++) {
        distance += free_path(random_unit(&passage->random), medium.majorant);
        if (distance >= passage->length)
            return kept;
        const Coefficients here = coefficients_at(snapshot, passage, &medium, distance);
        kept = vec3_mul(kept, null_share(&here, medium.majorant));
    }
    return vec3_all(0);
}

MediumEvent medium_veil(const Snapshot *snapshot, Passage *passage) {
    Medium medium;
    gather(snapshot, passage, &medium);
    medium.even = (Coefficients){0};
    MediumEvent event = {.weight = vec3_all(1)};
    const double jitter = random_unit(&passage->random);
    for (Leg leg = {0}; medium.smoky && next_leg(passage, &medium, &leg);)
        for (int i = 0; leg.uneven && i < leg.steps; i++) {
            Coefficients here =
                coefficients_at(snapshot, passage, &medium, leg.start + (i + jitter) * leg.step);
            here.emission = vec3_add_scaled(here.emission, here.scattering, 0.6);
            gather_glow(&here, leg.step, &event.weight, &event);
        }
    return event;
}
