// The water object: its keys, and its mesh at one moment.
#include "anim/sheet.h"
#include "anim/water/flat_mesh.h"
#include "anim/water/sea.h"
#include "anim/water/shapes.h"

enum { MOST_WAVES = 1000, MOST_POINTS = 4096 };

#define WAVE_PARAMS(start_help)                                                                              \
    {PARAM(Wave, amplitude, NUMBER, "0.05", "From the level at rest to a crest"), RANGE(0, 1e6),             \
     .unit = "m"},                                                                                           \
        {PARAM(Wave, wavelength, NUMBER, "2", "From crest to crest"), RANGE(1e-4, 1e6), .unit = "m"},        \
        {PARAM(Wave, speed, NUMBER, NULL, "Of the crests; that of deep water unless given"), RANGE(0, 1e6),  \
         .unit = "m/s"},                                                                                     \
        {PARAM(Wave, phase, NUMBER, "0", "Added to the angle of the sine"), .unit = "degrees"},              \
        {PARAM(Wave, start, NUMBER, NULL, start_help), .unit = "s"}, {                                       \
        PARAM(Wave, decay, NUMBER, "0",                                                                      \
              "The amplitude is multiplied by exp(-decay * time since the start)"),                          \
            NOT_NEGATIVE, .unit = "1/s"                                                                      \
    }
#define STRAIGHT_PARAMS                                                                                      \
    WAVE_PARAMS("When it begins to swell; it has always been there unless given"), {                         \
        PARAM(Wave, direction, VEC2, "[1, 0]", "The way that it travels, as [x, z]"), .flags = PARAM_NONZERO \
    }
#define EXPONENT_PARAM                                                                                       \
    { PARAM(Wave, exponent, NUMBER, "1", "Above 1, crests are narrower and troughs flatter"), RANGE(1, 100) }

static const Param SINE_PARAMS[] = {STRAIGHT_PARAMS, EXPONENT_PARAM};

static const Param GERSTNER_PARAMS[] = {
    STRAIGHT_PARAMS,
    {PARAM(Wave, steepness, NUMBER, "1",
           "The level motion over the upright; it is cut back before crests would loop"),
     RANGE(0, 100)},
};

static const Param CIRCULAR_PARAMS[] = {
    WAVE_PARAMS("When the first ring leaves the centre; rings have always been leaving unless given"),
    EXPONENT_PARAM,
    {PARAM(Wave, center, VEC2, "[0, 0]", "Where the rings come from, as [x, z]"), .unit = "m"},
    {PARAM(Wave, rings, NUMBER, NULL,
           "How many follow the first, ever fainter, as from a drop; no end unless given"),
     RANGE(1, 1e6)},
    {PARAM(Wave, spreading, BOOL, "true", "Whether rings get lower as they widen")},
};

static const ParamType WAVE_SINE = {"sine", "A straight wave that only rises and falls",
                                    PARAM_TABLE(Wave, SINE_PARAMS)};
static const ParamType WAVE_GERSTNER = {
    "gerstner", "A straight wave whose water moves in circles, which sharpens its crests",
    PARAM_TABLE(Wave, GERSTNER_PARAMS)};
const ParamType WAVE_CIRCULAR = {"circular", "Rings that run out from a point",
                                 PARAM_TABLE(Wave, CIRCULAR_PARAMS)};

static const ParamType *const WAVE_TYPES[] = {&WAVE_SINE, &WAVE_GERSTNER, &WAVE_CIRCULAR, NULL};
static const ParamFamily WAVE_FAMILY = {"wave", WAVE_TYPES, .default_type = "sine"};

static const Param PARAMS[] = {
    {PARAM(Water, size, VEC2, NULL,
           "Full lengths along x and z; unless given, endless with a wind and otherwise 10"),
     RANGE(0, 1e6), .flags = PARAM_UNIFORM, .unit = "m"},
    {PARAM(Water, resolution, VEC2, NULL, "Points along x and z; about 65,000 in all unless given"),
     RANGE(2, MOST_POINTS), .flags = PARAM_UNIFORM | PARAM_FIXED},
    {PARAM(Water, depth, NUMBER, NULL, "Adds walls and a bottom, which make it a closed solid"), POSITIVE,
     .unit = "m"},
    {PARAM(Water, detail, NUMBER, NULL,
           "Of an endless sea: the distance from the camera over the size of a cell; 32 unless given"),
     RANGE(4, 200), .flags = PARAM_FIXED},
    {PARAM(Water, waves, LIST, "[]", "They are added together, and to the wind's"), RANGE(0, MOST_WAVES),
     ITEMS(VARIANT, .family = &WAVE_FAMILY)},
    {PARAM(Water, wind, NUMBER, NULL,
           "Its speed: 3 is a breeze and 18 a gale. Unless given, 0 with waves or ripples and otherwise 2"),
     RANGE(0, 30), .unit = "m/s"},
    {PARAM(Water, wind_direction, VEC2, NULL, "The way that it blows, as [x, z]; [0.6, 0.8] unless given"),
     .flags = PARAM_NONZERO | PARAM_FIXED},
    {PARAM(Water, wind_wavelength, NUMBER, NULL,
           "Of its highest waves; unless given, as on the open sea but at most a fifth of the size"),
     RANGE(0.02, 1000), .unit = "m"},
    {PARAM(Water, wind_steepness, NUMBER, NULL, "Multiplies the heights of its waves; 1 unless given"),
     RANGE(0, 10)},
    {PARAM(Water, ripples, NUMBER, NULL, "The typical slope of ripples from noise, such as 0.05"),
     RANGE(0, 10)},
    {PARAM(Water, ripple_size, NUMBER, NULL, "The length of the longest ripples; 0.15 unless given"),
     RANGE(1e-4, 1e6), .unit = "m"},
    {PARAM(Water, current, VEC2, "[0, 0]", "Carries the waves and what floats, as [x, z]"),
     RANGE(-1000, 1000), .flags = PARAM_FIXED, .unit = "m/s"},
    {PARAM(Water, seed, INT, "0", "Chooses the wind's waves and the ripples"), NOT_NEGATIVE},
};

static bool check(const void *values, Complaint *complaint) {
    const Water *water = values;
    const char *of_sized = !isnan(water->resolution.x) ? "resolution" : !isnan(water->depth) ? "depth" : NULL;
    if (water_is_endless(water) && of_sized)
        return param_complain(complaint, of_sized,
                              "water with a wind and no \"size\" is endless; add a size, or remove this key");
    if (!water_is_endless(water) && !isnan(water->detail))
        return param_complain(
            complaint, "detail",
            "this is for an endless sea, which has a \"wind\" and no \"size\"; use \"resolution\"");
    if (water->resolution.x > floor(water->resolution.x) || water->resolution.y > floor(water->resolution.y))
        return param_complain(complaint, "resolution", "this counts points; use whole numbers");
    const char *of_wind = !isnan(water->wind_direction.x)  ? "wind_direction"
                          : !isnan(water->wind_wavelength) ? "wind_wavelength"
                          : !isnan(water->wind_steepness)  ? "wind_steepness"
                                                           : NULL;
    if (of_wind && isnan(water->wind) && water_wind(water) == 0)
        return param_complain(complaint, of_wind, "there is no \"wind\"; add one, or remove this key");
    return isnan(water->ripple_size) || !isnan(water->ripples) ||
           param_complain(complaint, "ripple_size", "there are no \"ripples\"; add them, or remove this key");
}

static bool timed(const void *values) {
    const Water *water = values;
    return water->waves.count || water_wind(water) > 0 || water->ripples > 0;
}

// The default changes only in steps of 4 in the ratio of the sides, so that a keyed size seldom changes the
// mesh.
static Vec2 choose_resolution(const Water *water) {
    const Vec2 size = water_size(water);
    if (!isnan(water->resolution.x))
        return water->resolution;
    double skew = 1;
    while (skew < 16 && scalar_max(size.x, size.y) > 2.5 * skew * skew * scalar_min(size.x, size.y))
        skew *= 2;
    return size.x > size.y ? (Vec2){256 * skew, 256 / skew} : (Vec2){256 / skew, 256 * skew};
}

typedef struct Lifting {
    const Sea *sea;
    const FlatPoint *points;
    bool keeps_listed;
    Mesh *mesh;
} Lifting;

static void lift_points(void *context, size_t first, size_t end) {
    const Lifting *lifting = context;
    for (size_t i = first; i < end; i++) {
        const FlatPoint *point = &lifting->points[i];
        const SeaPoint lifted = sea_vertex(lifting->sea, point->rest, point->cell, lifting->keeps_listed);
        lifting->mesh->positions[i] = vec3_to_float(lifted.position);
        lifting->mesh->normals[i] = vec3_to_float(lifted.normal);
        lifting->mesh->uvs[i] = sea_uv(lifting->sea, point->rest);
    }
}

static uint32_t add_vertex(Mesh *mesh, uint32_t above, float y, Float3 normal) {
    const size_t index = mesh->vertex_count++;
    mesh->positions[index] = (Float3){mesh->positions[above].x, y, mesh->positions[above].z};
    mesh->normals[index] = normal;
    mesh->uvs[index] = mesh->uvs[above];
    return (uint32_t)index;
}

enum { VERTICES_PER_PANEL = 6, TRIANGLES_PER_PANEL = 3 };

// Each edge of the rim gets a panel of wall and a slice of the bottom.
static void add_walls(Mesh *mesh, Triangle *triangles, int columns, int rows, float bottom) {
    const Float3 down = {0, -1, 0}, outward[] = {{-1, 0, 0}, {0, 0, 1}, {1, 0, 0}, {0, 0, -1}};
    const int strides[] = {columns, 1, -columns, -1};
    const uint32_t center = add_vertex(mesh, 0, bottom, down);
    mesh->positions[center] = (Float3){0, bottom, 0};
    mesh->uvs[center] = (Float2){0.5F, 0.5F};
    uint32_t from = 0;
    for (int side = 0; side < 4; side++) {
        for (int step = 1; step < (side % 2 ? columns : rows); step++) {
            const uint32_t to = from + (uint32_t)strides[side], first = (uint32_t)mesh->vertex_count;
            for (int end = 0; end < 2; end++) {
                const uint32_t above = end ? to : from;
                add_vertex(mesh, above, mesh->positions[above].y, outward[side]);
                add_vertex(mesh, above, bottom, outward[side]);
                add_vertex(mesh, above, bottom, down);
            }
            *triangles++ = (Triangle){{first, first + 1, first + 4}};
            *triangles++ = (Triangle){{first, first + 4, first + 3}};
            *triangles++ = (Triangle){{center, first + 5, first + 2}};
            from = to;
        }
    }
}

static bool build(const ShapeInput *input, Geometry *geometry, Complaint *complaint) {
    (void)complaint;
    const Water *water = input->values;
    const Vec2 size = water_size(water), resolution = choose_resolution(water);
    if ((float)size.x == 0 || (float)size.y == 0)
        return true;
    const int columns = (int)resolution.x, rows = (int)resolution.y;
    const double detail = scalar_or(water->detail, 32);
    geometry->endless = water_is_endless(water);
    FlatMesh flat = !geometry->endless ? flat_mesh_grid(size, (uint32_t)columns, (uint32_t)rows)
                    : input->eye_count ? flat_mesh_graded(input->eyes, input->eye_count, detail)
                                       : flat_mesh_graded(&(Vec3){0, 16, 0}, 1, detail / 2);
    const size_t panels = isnan(water->depth) ? 0 : 2 * (size_t)(columns + rows - 2),
                 count = flat.points.count, room = count + 1 + VERTICES_PER_PANEL * panels,
                 triangles = flat.triangles.count + TRIANGLES_PER_PANEL * panels;
    Mesh *mesh = &geometry->mesh;
    *mesh = (Mesh){.positions = memory_zeroed(room, sizeof(Float3)),
                   .normals = memory_zeroed(room, sizeof(Float3)),
                   .uvs = memory_zeroed(room, sizeof(Float2)),
                   .vertex_count = count,
                   .source_count = count,
                   .triangles = memory_resize(flat.triangles.items, triangles, sizeof(Triangle)),
                   .triangle_count = triangles};
    Sea *sea = sea_create(water, input->time);
    geometry->fine = (FineShading){sea_shade, sea};
    spans_for(input->pool, count, lift_points,
              &(Lifting){sea, flat.points.items, !isnan(water->resolution.x), mesh});
    if (panels)
        add_walls(mesh, mesh->triangles + flat.triangles.count, columns, rows, (float)-water->depth);
    free(flat.points.items);
    return true;
}

const ShapeType SHAPE_WATER = {.params = {"water",
                                          "A surface with waves about y = 0, from a puddle to an ocean",
                                          PARAM_TABLE(Water, PARAMS), .check = check},
                               .build = build,
                               .tessellated = true,
                               .graded = true,
                               .material = "{\"type\": \"water\"}",
                               .timed = timed};
