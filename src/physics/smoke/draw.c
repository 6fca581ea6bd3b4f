// Turns the state into a Gas in a box that fits it.
#include "geom/gas.h"
#include "math/color.h"
#include "physics/smoke/smoke.h"

// Flames are black bodies, whose brightness is measured against that at the flames' own temperature. Below
// DIMMEST times that temperature they count as dark, and above BRIGHTEST times it they brighten no more.
static const double DIMMEST = 0.5, BRIGHTEST = 1.25, COLDEST_GLOW = 750;
// The box is larger than the grid by an odd part of a cell, so that no side of it lies in a floor or wall.
static const double BOX_MARGIN = 0.137;

// What each neighbour along an axis adds to the temperature that is drawn.
#define SOFTNESS 0.08F

// Planck's law at the wavelength that dominates a flame's luminance, 590 nm.
static double luminance_at(double kelvin) {
    return 1 / (scalar_exp(1.438777e7 / 590 / kelvin) - 1);
}

static double coldest_glow(const SmokeParams *params) {
    return scalar_max(DIMMEST * params->flame_temperature, COLDEST_GLOW);
}

static double kelvins_per_shade(const SmokeParams *params) {
    return (BRIGHTEST * params->flame_temperature - coldest_glow(params)) / GAS_SHADES;
}

static void fill_glows(Gas *gas, const SmokeParams *params) {
    const double scale = params->brightness / luminance_at(params->flame_temperature);
    for (int i = 1; i <= GAS_SHADES; i++) {
        const double kelvin = coldest_glow(params) + i * kelvins_per_shade(params);
        gas->glows[i] = vec3_to_float(vec3_scale(color_of_temperature(kelvin), scale * luminance_at(kelvin)));
    }
}

typedef struct Drawing {
    const Smoke *smoke;
    const SmokeParams *params;
    CellBox box; // of the gas, but for its outermost points
    double lag;
    Gas *gas;
    float *shades; // for each point, before they are softened
    _Atomic bool glows;
} Drawing;

static CellBox drawn_cells(const Drawing *drawing, size_t slot) {
    return cell_box_overlap(smoke_block_cells(drawing->smoke, drawing->smoke->awake.items[slot], false),
                            drawing->box);
}

static void draw_block(void *context, size_t slot, int worker) {
    (void)worker;
    Drawing *drawing = context;
    const Smoke *smoke = drawing->smoke;
    const int *low = drawing->box.low;
    const float dark = (float)(coldest_glow(drawing->params) - SMOKE_AMBIENT),
                scale = drawing->params->brightness > 0 ? (float)(1 / kelvins_per_shade(drawing->params)) : 0;
    const float steps = (float)(1 / (drawing->gas->drift_unit * smoke->spacing));
    const CellBox box = drawn_cells(drawing, slot);
    bool glows = false;
    FOR_CELLS (smoke, box) {
        const Channels gas = smoke_drifted(smoke, x, y, z, drawing->lag);
        const size_t index = gas_index(drawing->gas, x + 1 - low[0], y + 1 - low[1], z + 1 - low[2]);
        const Ints drift = vto_int(vclamp(smoke->flow[at] * steps + 128.5F, 1, 255)) - 128;
        drawing->gas->drifts[index] = (GasDrift){{(int8_t)drift[0], (int8_t)drift[1], (int8_t)drift[2]}};
        drawing->gas->points[index].density = gas[SOOT] > 1e-3F ? gas[SOOT] - 1e-3F : 0;
        drawing->shades[index] = (gas[HEAT] - dark) * scale;
        glows |= drawing->shades[index] > 0;
    }
    if (glows)
        drawing->glows = true;
}

// The glow climbs so steeply with the temperature that ripples one cell wide would show as stripes.
static void soften_block(void *context, size_t slot, int worker) {
    (void)worker;
    static const float WEIGHTS[] = {SOFTNESS, 1 - 2 * SOFTNESS, SOFTNESS};
    const Drawing *drawing = context;
    const int *low = drawing->box.low, *high = drawing->box.high;
    const CellBox box = drawn_cells(drawing, slot);
    for (int z = box.low[2]; z <= box.high[2] && box.low[0] <= box.high[0]; z++)
        for (int y = box.low[1]; y <= box.high[1]; y++) {
            const size_t first = gas_index(drawing->gas, box.low[0] - low[0], y + 1 - low[1], z + 1 - low[2]);
            float row[SMOKE_BLOCK + 2] = {0}; // blended along y and z, with a cell more at each end
            const int width = box.high[0] + 1 - box.low[0];
            for (int k = 0; k < 9; k++) {
                const int dy = k % 3 - 1, dz = k / 3 - 1;
                const int near_y = y + dy < low[1] || y + dy > high[1] ? y : y + dy,
                          near_z = z + dz < low[2] || z + dz > high[2] ? z : z + dz;
                const float *shades = drawing->shades + gas_index(drawing->gas, box.low[0] - low[0],
                                                                  near_y + 1 - low[1], near_z + 1 - low[2]);
                for (int i = 0; i < width + 2; i++)
                    row[i] += WEIGHTS[k % 3] * WEIGHTS[k / 3] * shades[i];
            }
            row[0] = row[box.low[0] == low[0]], row[width + 1] = row[width + (box.high[0] < high[0])];
            for (int i = 1; i <= width; i++)
                drawing->gas->points[first + (size_t)i].shade =
                    WEIGHTS[1] * row[i] + SOFTNESS * (row[i - 1] + row[i + 1]);
        }
}

static Mesh box_mesh(Bounds bounds) {
    static const Triangle TRIANGLES[] = {{{0, 4, 6}}, {{0, 6, 2}}, {{1, 3, 7}}, {{1, 7, 5}},
                                         {{0, 1, 5}}, {{0, 5, 4}}, {{2, 6, 7}}, {{2, 7, 3}},
                                         {{0, 2, 3}}, {{0, 3, 1}}, {{4, 5, 7}}, {{4, 7, 6}}};
    const Mesh mesh = {.positions = memory_zeroed(8, sizeof(Float3)),
                       .vertex_count = 8,
                       .triangles = memory_copy(TRIANGLES, COUNT_OF(TRIANGLES), sizeof *TRIANGLES),
                       .triangle_count = COUNT_OF(TRIANGLES)};
    for (int corner = 0; corner < 8; corner++)
        mesh.positions[corner] = vec3_to_float(bounds_corner(bounds, corner));
    return mesh;
}

// The state is that of the last step, which may be some ticks ago; it drifts on from there.
void smoke_draw(const void *simulator, const Moment *moment, Geometry *geometry) {
    const Smoke *smoke = simulator;
    Bounds bounds = bounds_empty();
    for (size_t i = 0; i < smoke->awake.count; i++)
        if (smoke->blocks[smoke->awake.items[i]].occupied)
            bounds = bounds_union(
                bounds, smoke_cell_bounds(smoke, smoke_block_cells(smoke, smoke->awake.items[i], false)));
    if (bounds_is_empty(bounds))
        return;
    Drawing drawing = {smoke, moment->values,
                       smoke_cells_within(smoke, box_widen(bounds, 3 * smoke->spacing)),
                       (smoke->waiting + moment->share - 1) * moment->step};
    const int *low = drawing.box.low, *high = drawing.box.high;
    const int size[3] = {high[0] - low[0] + 3, high[1] - low[1] + 3, high[2] - low[2] + 3};
    Gas *gas = drawing.gas =
        gas_create(smoke_center(smoke, low[0] - 1, low[1] - 1, low[2] - 1), smoke->spacing, size);
    gas->drift_unit = (float)(scalar_max(smoke->fastest / smoke->spacing, 1) / INT8_MAX);
    drawing.shades = memory_zeroed(gas_index(gas, 0, 0, size[2]), sizeof(float));
    pool_for(moment->pool, smoke->awake.count, draw_block, &drawing);
    pool_for(moment->pool, drawing.glows ? smoke->awake.count : 0, soften_block, &drawing);
    free(drawing.shades);
    fill_glows(gas, moment->values);
    gas_finish(gas, drawing.params->light_strength);
    geometry->gas = gas;
    geometry->mesh =
        box_mesh(box_widen(smoke_cell_bounds(smoke, drawing.box), (0.5 + BOX_MARGIN) * smoke->spacing));
    // With these it is drawn only once for each frame: the box keeps still, and the gas has its drifts.
    geometry->velocities = memory_zeroed(geometry->mesh.vertex_count, sizeof(Float3));
}
