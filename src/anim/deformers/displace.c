#include "anim/deformers/displace.h"

// shade/ defines it.
extern const ParamFamily TEXTURE_FAMILY;

static const Param PARAMS[] = {
    {PARAM(Displace, texture, ENTITY, NULL, "Its brightness is the height"), .family = &TEXTURE_FAMILY,
     .flags = PARAM_REQUIRED},
    {PARAM(Displace, height, NUMBER, "0.1", "How far apart the texture's 0 and 1 end up"), .unit = "m"},
    {PARAM(Displace, level, NUMBER, "0", "The value that leaves the surface where it is")},
    DEFORMER_PARAMS("192"),
};

const DeformerType DEFORMER_DISPLACE = {
    {"displace", "Raises its surface by a texture", PARAM_TABLE(Displace, PARAMS)}};

void displace_sheet(const Displace *displace, float *samples, Sheet *sheet) {
    const uint32_t *twins = sheet_twins(sheet);
    Float3 *normals = sheet_mean_normals(sheet);
    float *counts = memory_zeroed(sheet->count, sizeof *counts);
    // The two sides of a seam may see different parts of an image.
    for (size_t i = 0; i < sheet->count; i++) {
        samples[twins[i]] += twins[i] == i ? 0 : samples[i];
        counts[twins[i]]++;
    }
    for (size_t i = 0; i < sheet->count; i++) {
        // Dividing a mean of normals by its square moves each face at a crease by the full height. A cube's
        // corner has a square of 1/3, and anything sharper is cut short.
        const Vec3 normal = vec3_from_float(normals[twins[i]]);
        const double height = displace->height * (samples[twins[i]] / counts[twins[i]] - displace->level);
        sheet->spare[i] =
            vec3_to_float(vec3_add_scaled(vec3_from_float(sheet->positions[i]), normal,
                                          height / scalar_max(vec3_dot(normal, normal), 1.0 / 3)));
    }
    free(counts);
    free(normals);
    deformer_commit(&displace->common, sheet);
}
