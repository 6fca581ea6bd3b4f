#include "shade/lights/panorama.h"

#include "math/color.h"

// Nothing overflows when this is multiplied by the strongest light.
static const double BRIGHTEST = 1e12;
// Scattered rays find broad, dim light well by themselves, so the samples favour what is brighter than the
// mean (after Karlík et al., "MIS Compensation", 2019). The rest keeps a share, and all light can be sampled.
static const double DIM_SHARE = 0.1;
// A highlight is this many times as bright as the mean.
static const double HIGHLIGHT = 3;

typedef struct Building {
    Panorama *panorama;
    const Picture *picture;
    float from_byte[256];
    double mean;
    // For each row of nodes, or of cells.
    double *powers, *highlights, *weights;
    double scale; // from weights to densities
} Building;

static PanoramaNode *row_of(const Panorama *panorama, size_t row) {
    return panorama->nodes + row * (size_t)(panorama->width + 1);
}

static double luminance_of(const PanoramaNode *node) {
    return color_luminance(vec3_from_float(node->radiance));
}

// Of a pixel in a row of the picture.
static double solid_angle(const Panorama *panorama, size_t y) {
    return scalar_sin(PI * ((double)y + 0.5) / panorama->height) * 2 * scalar_sin(PI / 2 / panorama->height) *
           2 * PI / panorama->width;
}

// Alpha plays no part, so the colours of an EXR file get back the factor that reading took out.
static Vec3 radiance_at(const Building *building, int x, int y) {
    const Picture *picture = building->picture;
    const Rgba pixel = picture_at(picture, x, y);
    if (picture->linear)
        return vec3_scale((Vec3){pixel.r, pixel.g, pixel.b}, pixel.a > 0 ? pixel.a : 1);
    if (picture->bits > 8)
        return picture_color(picture, x, y);
    return (Vec3){building->from_byte[(int)scalar_clamp(pixel.r * 255 + 0.5, 0, 255)],
                  building->from_byte[(int)scalar_clamp(pixel.g * 255 + 0.5, 0, 255)],
                  building->from_byte[(int)scalar_clamp(pixel.b * 255 + 0.5, 0, 255)]};
}

static void copy_row(void *context, size_t y, int worker) {
    (void)worker;
    const Building *building = context;
    const Panorama *panorama = building->panorama;
    PanoramaNode *row = row_of(panorama, y + 1);
    double sum = 0;
    for (int x = 0; x < panorama->width; x++) {
        const Vec3 radiance = vec3_max(radiance_at(building, x, (int)y), vec3_all(0));
        row[x] = (PanoramaNode){vec3_to_float(vec3_min(radiance, vec3_all(BRIGHTEST)))};
        sum += luminance_of(&row[x]);
    }
    building->powers[y] = sum * solid_angle(panorama, y);
}

// A pole is one point, with the mean of the ring round it.
static void fill_pole(const Panorama *panorama, size_t pole, size_t ring) {
    Vec3 sum = {0};
    for (int x = 0; x < panorama->width; x++)
        sum = vec3_add(sum, vec3_from_float(row_of(panorama, ring)[x].radiance));
    for (int x = 0; x <= panorama->width; x++)
        row_of(panorama, pole)[x] = (PanoramaNode){vec3_to_float(vec3_scale(sum, 1.0 / panorama->width))};
}

static void weigh_row(void *context, size_t y, int worker) {
    (void)worker;
    const Building *building = context;
    const Panorama *panorama = building->panorama;
    PanoramaNode *row = row_of(panorama, y + 1);
    const double sine = scalar_sin(PI * ((double)y + 0.5) / panorama->height);
    double highlight = 0;
    for (int x = 0; x < panorama->width; x++) {
        const double ratio = building->mean > 0 ? luminance_of(&row[x]) / building->mean : 0;
        row[x].density = (float)(sine * scalar_max(ratio - 1, DIM_SHARE * ratio));
        highlight += scalar_max(ratio - HIGHLIGHT, 0);
    }
    row[panorama->width] = row[0];
    building->highlights[y] = highlight * building->mean * solid_angle(panorama, y);
}

static void tabulate_row(void *context, size_t row, int worker) {
    (void)worker;
    const Building *building = context;
    const Panorama *panorama = building->panorama;
    const PanoramaNode *above = row_of(panorama, row), *below = row_of(panorama, row + 1);
    const size_t first = row * (size_t)(panorama->width + 1);
    float *starts = panorama->columns.starts + first;
    for (int x = 0; x < panorama->width; x++)
        starts[x] = (above[x].density + above[x + 1].density + below[x].density + below[x + 1].density) / 4;
    const double height = row == 0 || row == (size_t)panorama->height ? 0.5 : 1;
    building->weights[row] = height * choices_accumulate(&panorama->columns, first, panorama->width);
}

static void normalize_row(void *context, size_t y, int worker) {
    (void)worker;
    const Building *building = context;
    PanoramaNode *row = row_of(building->panorama, y + 1);
    for (int x = 0; x <= building->panorama->width; x++)
        row[x].density = (float)(row[x].density * building->scale);
}

static double sum_of(const double *values, size_t count) {
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += values[i];
    return sum;
}

void panorama_build(Panorama *panorama, const Picture *picture, Pool *pool) {
    const size_t width = (size_t)picture->width, height = (size_t)picture->height;
    panorama_free(panorama);
    *panorama = (Panorama){picture->width, picture->height,
                           memory_aligned((width + 1) * (height + 2), sizeof(PanoramaNode)),
                           choices_create(height + 2), choices_create((width + 1) * (height + 1))};
    double *sums = memory_zeroed(3 * height + 1, sizeof *sums);
    Building building = {panorama, picture, .powers = sums, .highlights = sums + height,
                         .weights = sums + 2 * height};
    for (int i = 0; i < 256; i++)
        building.from_byte[i] = (float)color_from_srgb(i / 255.0);

    pool_for(pool, height, copy_row, &building);
    fill_pole(panorama, 0, 1);
    fill_pole(panorama, height + 1, height);
    panorama->power = sum_of(building.powers, height);
    building.mean = panorama->power / (4 * PI);
    pool_for(pool, height, weigh_row, &building);
    panorama->highlight = sum_of(building.highlights, height);

    pool_for(pool, height + 1, tabulate_row, &building);
    for (size_t row = 0; row <= height; row++)
        panorama->rows.starts[row] = (float)building.weights[row];
    const double total = choices_accumulate(&panorama->rows, 0, picture->height + 1);
    building.scale = total > 0 ? (double)(width * height) / total : 0;
    pool_for(pool, height, normalize_row, &building);
    free(sums);
}

void panorama_free(Panorama *panorama) {
    free(panorama->nodes);
    choices_free(&panorama->rows);
    choices_free(&panorama->columns);
    *panorama = (Panorama){0};
}

Affine panorama_turn_of(const Affine *transform) {
    Affine thick = *transform;
    if (!affine_thicken(&thick))
        return affine_identity();
    const Vec3 y = vec3_normalize(thick.y), z = vec3_normalize(vec3_cross(thick.x, y));
    if (vec3_length(z) == 0)
        return affine_identity();
    return (Affine){vec3_cross(y, z), y, vec3_scale(z, vec3_dot(z, thick.z) < 0 ? -1 : 1)};
}

void panorama_add(LightSet *set, Panorama *panorama, const Affine *world_from_map, Vec3 strength,
                  double irradiance) {
    panorama->axes[0] = vec3_to_float(world_from_map->x);
    panorama->axes[1] = vec3_to_float(world_from_map->y);
    panorama->axes[2] = vec3_to_float(world_from_map->z);
    const Light light = {.strength = vec3_to_float(strength), .kind = LIGHT_environment, .data = panorama};
    light_set_push_distant(set, light, irradiance * color_luminance(strength));
}
