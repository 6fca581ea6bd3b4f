// Fog, smoke or cloud. It has no surface; its BSDF is the Henyey-Greenstein phase function, at a point
// inside.
#include "shade/bsdf_lanes.h"

static const Param PARAMS[] = {
    {PARAM(MaterialParams, absorption, COLOR, "0", "How fast light is lost"), .unit = "1/m"},
    {PARAM(MaterialParams, scattering, COLOR, "1", "How fast light is turned aside"), .unit = "1/m"},
    {PARAM(MaterialParams, anisotropy, NUMBER, "0",
           "The mean cosine of a scattering: near 1, light mostly carries on"),
     RANGE(-0.99, 0.99)},
    {PARAM(MaterialParams, density, NUMBER, "1",
           "Multiplies the absorption, scattering and emission; a texture, which counts from 0 to 1, makes a "
           "cloud"),
     NOT_NEGATIVE, .flags = PARAM_TEXTURED},
};

static bool check(const void *values, Complaint *complaint) {
    const MaterialParams *params = values;
    const double most = 1e15;
    return params->density.texture ||
           params->density.value * vec3_largest(vec3_add(params->absorption, params->scattering)) <= most ||
           param_complain(complaint, "density",
                          "makes the volume denser than the limit of %g per metre; lower it", most);
}

static void finish(Material *material) {
    const double density =
        material->opacity * (material_is_cloudy(material) ? 1 : material->params->density.value);
    material->absorption = vec3_to_float(vec3_scale(material->params->absorption, density));
    material->scattering = vec3_to_float(vec3_scale(material->params->scattering, density));
    material->emission = vec3_to_float(vec3_scale(vec3_from_float(material->emission), density));
    material->traits |= TRAIT_ENCLOSES | TRAIT_TURBID | TRAIT_SEE_THROUGH;
}

// Light that carries straight on leaves along -Z.
static void evaluate(const Bsdf *bsdf, const Floats3 *to_light, BsdfValue *result) {
    result->pdf = bsdf_phase(vread(&bsdf->materials, offsetof(Material, scattering)).w, -to_light->z);
    result->value = v3_all(result->pdf);
}

static void sample(const Bsdf *bsdf, const BsdfRandom *random, BsdfSample *result) {
    // The inverse of the cumulative distribution, arranged so that it does not divide by g.
    const Floats g = vread(&bsdf->materials, offsetof(Material, scattering)).w, a = 2 * random->u - 1,
                 b = 1 + g * a;
    const Floats onward = vclamp((a + g) / b + 0.5F * g * (1 - a * a) * (1 - g * g) / (b * b), -1, 1),
                 radius = vsqrt(1 - onward * onward);
    Floats sine, cosine;
    vsincos_turns(random->v, &sine, &cosine);
    const Floats3 direction = {radius * cosine, radius * sine, -onward};
    BsdfValue value;
    evaluate(bsdf, &direction, &value);
    *result = (BsdfSample){direction, v3_all(vsplat(1)), value.pdf};
}

const MaterialType LANES_NAME(material_volume) = {
    {"volume", "Fog, smoke or cloud that fills a closed shape, with no surface",
     PARAM_TABLE(MaterialParams, PARAMS), .check = check},
    finish,
    evaluate,
    sample};
