#include "shade/albedo.h"

#include "math/lanes_sobol.h"
#include "shade/microfacet_lanes.h"

#include <pthread.h>

enum { SAMPLES = 128 };

// Constants, which are written once.
static Float2 reflection_table[REFLECTION_STEPS * REFLECTION_STEPS],
    sheen_table[REFLECTION_STEPS * REFLECTION_STEPS];
static Float2 glass_tables[GLASS_INDICES][GLASS_STEPS * GLASS_STEPS];

// The two values that one sample adds to a table's entry.
typedef void Integrand(Floats3 to_viewer, Floats roughness, Floats eta, Floats u, Floats v, Floats *x,
                       Floats *y);

static void integrate(Float2 *table, int steps, float eta, Integrand *integrand) {
    Floats us[SAMPLES / LANES], vs[SAMPLES / LANES];
    for (int i = 0; i < SAMPLES / LANES; i++) { // Hammersley's points, each in the middle of its cell
        Ints index = vlane_numbers() + i * LANES;
        us[i] = (vto_float(index) + 0.5F) / (float)SAMPLES;
        vs[i] = vunit(vreverse_bits((Uints)index)) + 0.5F / SAMPLES;
    }
    for (int entry = 0; entry < steps * steps; entry++) {
        const int row = entry / steps, column = entry % steps;
        const float root = (float)column / (float)(steps - 1), cosine = fmaxf(root * root, 1e-3F);
        const Floats3 to_viewer = v3_splat((Float3){sqrtf(1 - cosine * cosine), 0, cosine});
        Floats3 sums = {0};
        for (int i = 0; i < SAMPLES / LANES; i++) {
            Floats3 values = {0};
            integrand(to_viewer, vsplat((float)row / (float)(steps - 1)), vsplat(eta), us[i], vs[i],
                      &values.x, &values.y);
            sums = v3_add(sums, values);
        }
        table[entry] = (Float2){0, 0};
        FOR_LANES (lane)
            table[entry] =
                (Float2){table[entry].x + sums.x[lane] / SAMPLES, table[entry].y + sums.y[lane] / SAMPLES};
    }
}

static void reflection(Floats3 to_viewer, Floats roughness, Floats eta, Floats u, Floats v, Floats *x,
                       Floats *y) {
    (void)eta;
    const Floats alpha = ggx_alpha(roughness);
    const Floats3 facet = ggx_visible_facet(to_viewer, alpha, u, v),
                  to_light = bsdf_reflect(to_viewer, facet);
    const Floats kept = vkeep(to_light.z > 0, ggx_unshadowed(to_viewer, to_light, alpha)),
                 grazing = fresnel_schlick_share(v3_dot(to_viewer, facet));
    *x = kept * (1 - grazing);
    *y = kept * grazing;
}

static void sheen(Floats3 to_viewer, Floats roughness, Floats eta, Floats u, Floats v, Floats *x, Floats *y) {
    (void)eta;
    Floats sine, cosine, radius = vsqrt(1 - u * u);
    vsincos_turns(v, &sine, &cosine);
    *x = 2 * PI_F * sheen_value(to_viewer, (Floats3){radius * cosine, radius * sine, u}, roughness);
    *y = vsplat(0);
}

static void glass(Floats3 to_viewer, Floats roughness, Floats eta, Floats u, Floats v, Floats *x, Floats *y) {
    const Floats alpha = ggx_alpha(roughness);
    const Floats3 facet = ggx_visible_facet(to_viewer, alpha, u, v);
    Floats cosine, reflectance = fresnel_dielectric(v3_dot(to_viewer, facet), eta, &cosine);
    const Floats3 up = bsdf_reflect(to_viewer, facet), down = bsdf_refract(to_viewer, facet, eta, cosine);
    *x = vkeep(up.z > 0, reflectance * ggx_unshadowed(to_viewer, up, alpha)) +
         vkeep(down.z < 0, (1 - reflectance) * ggx_unshadowed(to_viewer, down, alpha));
    *y = vsplat(0);
}

static void integrate_reflection(void) {
    integrate(reflection_table, REFLECTION_STEPS, 1, reflection);
    integrate(sheen_table, REFLECTION_STEPS, 1, sheen);
}

static void integrate_glass(void) {
    for (int i = 0; i < GLASS_INDICES; i++) {
        const float root = GLASS_INDEX_REACH * (2 * (float)i / (GLASS_INDICES - 1) - 1),
                    contrast = root * fabsf(root);
        integrate(glass_tables[i], GLASS_STEPS, (1 + contrast) / (1 - contrast), glass);
    }
}

void albedo_prepare_reflection(AlbedoTables *tables) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, integrate_reflection);
    tables->reflection = reflection_table;
    tables->sheen = sheen_table;
}

void albedo_prepare_glass(AlbedoTables *tables) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, integrate_glass);
    tables->glass = (const Float2 *)glass_tables;
}
