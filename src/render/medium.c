// An even medium is sampled in closed form. A cloud is tracked against its greatest density, with weights for
// the colour channels (Kutz et al., "Spectral and Decomposition Tracking", 2017).
#include "render/medium.h"

enum { MOST_STEPS = 100000 }; // through a cloud, after which the light counts as lost

static const double LONGEST_PASSAGE = 1e15;

typedef struct Coefficients {
    Vec3 absorption, scattering, emission;
    double anisotropy; // weighted by the sum of the scattering's channels
} Coefficients;

// A volume whose density or emission has a texture.
typedef struct Cloud {
    int material;
    Vec3 origin, direction; // of the passage, in its space
} Cloud;

typedef struct Medium {
    Coefficients even;
    Cloud clouds[INSIDE_MOST];
    int cloud_count;
    double majorant; // no channel's extinction is ever greater
    bool subsurface;
} Medium;

static double sum(Vec3 a) {
    return a.x + a.y + a.z;
}

static Vec3 decay(Vec3 extinction, double length) {
    const double first = scalar_exp(-extinction.x * length);
    if (extinction.x == extinction.y && extinction.y == extinction.z)
        return vec3_all(first);
    return (Vec3){first, scalar_exp(-extinction.y * length), scalar_exp(-extinction.z * length)};
}

static void add_matter(Coefficients *total, const Material *matter, double density) {
    const Vec3 scattering = vec3_scale(vec3_from_float(matter->scattering), density);
    total->absorption = vec3_add_scaled(total->absorption, vec3_from_float(matter->absorption), density);
    total->scattering = vec3_add(total->scattering, scattering);
    total->anisotropy += matter->anisotropy * sum(scattering);
    if (matter->kind == MATERIAL_volume) // the others glow from their surface
        total->emission = vec3_add_scaled(total->emission, vec3_from_float(matter->emission), density);
}

static void add_cloud(const Snapshot *snapshot, const Passage *passage, Enclosure solid, Medium *medium) {
    const Instance *instance = &snapshot->world.instances.items[solid.instance];
    const Material *volume = &snapshot->materials.list.items[solid.material];
    Affine place = affine_from_float(&instance->world_from_local), inverse = affine_identity();
    affine_invert(&place, &inverse);
    medium->clouds[medium->cloud_count++] = (Cloud){solid.material, affine_point(&inverse, passage->origin),
                                                    affine_vector(&inverse, passage->direction)};
    const double densest =
        vec3_largest(vec3_add(vec3_from_float(volume->absorption), vec3_from_float(volume->scattering)));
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
        if (!skipped && (material_is_cloudy(volume) || volume->traits & TRAIT_VARIES))
            add_cloud(snapshot, passage, solid, medium);
        else if (!skipped)
            add_matter(&medium->even, volume, 1);
    }
    medium->majorant += vec3_largest(vec3_add(medium->even.absorption, medium->even.scattering));
}

static Coefficients coefficients_at(const Snapshot *snapshot, const Passage *passage, const Medium *medium,
                                    double distance) {
    const MaterialSet *materials = &snapshot->materials;
    Coefficients total = medium->even;
    for (const Cloud *cloud = medium->clouds; cloud < medium->clouds + medium->cloud_count; cloud++) {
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
            add_matter(&total, volume, density);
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

// Distances follow the scattering of one channel, picked by how much of the path's light it carries.
// Absorption only weighs, so a medium that does not scatter has no noise.
static MediumEvent sample_even(const Coefficients *even, double length, Vec3 throughput, double u) {
    const Vec3 extinction = vec3_add(even->absorption, even->scattering),
               chances = vec3_scale(throughput, 1 / sum(throughput));
    MediumEvent event = {0};
    if (sum(even->emission) > 0)
        event.emission = vec3_mul(even->emission,
                                  (Vec3){glow_length(extinction.x, length), glow_length(extinction.y, length),
                                         glow_length(extinction.z, length)});
    int channel = 0;
    for (; channel < 2 && u >= vec3_axis(chances, channel); channel++)
        u -= vec3_axis(chances, channel);
    event.distance = free_path(scalar_clamp(u / vec3_axis(chances, channel), 0, 1 - 1e-12),
                               vec3_axis(even->scattering, channel));
    event.scattered = event.distance < length;

    const double travelled = scalar_min(event.distance, length);
    const Vec3 unscattered = decay(even->scattering, travelled),
               density = event.scattered ? vec3_mul(unscattered, even->scattering) : unscattered;
    const double pdf = vec3_dot(chances, density);
    event.weight =
        pdf > 0 ? vec3_scale(vec3_mul(density, decay(even->absorption, travelled)), 1 / pdf) : vec3_all(0);
    event.anisotropy = event.scattered ? even->anisotropy / sum(even->scattering) : 0;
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
            return event;
        }
    }
    event.weight = vec3_all(0);
    return event;
}

MediumEvent medium_sample(const Snapshot *snapshot, Passage *passage, Vec3 throughput, double u) {
    Medium medium;
    passage->length = scalar_min(
        passage->length, inside_surfacing(snapshot, passage->inside, passage->origin, passage->direction));
    gather(snapshot, passage, &medium);
    MediumEvent event = medium.cloud_count ? track(snapshot, passage, &medium, throughput, u)
                                           : sample_even(&medium.even, passage->length, throughput, u);
    event.subsurface = medium.subsurface;
    return event;
}

Vec3 medium_transmittance(const Snapshot *snapshot, Passage *passage) {
    Medium medium;
    passage->length = scalar_min(
        passage->length, inside_surfacing(snapshot, passage->inside, passage->origin, passage->direction));
    gather(snapshot, passage, &medium);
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
