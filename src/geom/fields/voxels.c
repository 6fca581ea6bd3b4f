// The keys of the `voxels` shape, and its choice of source.
#include "geom/fields/ramp.h"
#include "geom/fields/shapes.h"
#include "geom/fields/voxelize.h"

#include <stdio.h>

enum { DEFAULT_RESOLUTION = 48, MAX_RESOLUTION = 400 };

typedef struct Cutaway {
    Vec3 position, size;
} Cutaway;

typedef struct Voxels {
    const void *file; // a Text
    List dimensions;
    int format, byte_order, header;
    List slices;       // of Volume pointers
    const void *stack; // a Volume
    int solid, resolution;
    Vec3 size;
    double threshold;
    bool smooth;
    Cutaway cutaway;
    List colors;
    bool color_all;
} Voxels;

static const Param CUTAWAY_PARAMS[] = {
    {PARAM(Cutaway, position, VEC3, "[0, 0, 0]", "Its centre, in the object's own space"), .unit = "m"},
    {PARAM(Cutaway, size, VEC3, "0", "Full edge lengths"), NOT_NEGATIVE, .flags = PARAM_UNIFORM, .unit = "m"},
};

static const ParamType CUTAWAY = {"cutaway", "A box that is taken out of voxels",
                                  PARAM_TABLE(Cutaway, CUTAWAY_PARAMS)};

static const Param PARAMS[] = {
    {PARAM(Voxels, file, FILE, NULL, "A raw volume, in which x runs fastest, then y, then z"),
     .file = &RAW_FILE},
    {PARAM(Voxels, dimensions, LIST, NULL, "The file's samples along x, y and z"), RANGE(3, 3),
     ITEMS(INT, RANGE(1, VOLUME_MAX_SIDE))},
    {PARAM(Voxels, format, ENUM, NULL, "The file's type of sample; uint8 unless given"),
     CHOICES("uint8", "uint16", "int16")},
    {PARAM(Voxels, byte_order, ENUM, NULL, "Which end of a 16-bit sample comes first; little unless given"),
     CHOICES("little", "big")},
    {PARAM(Voxels, header, INT, NULL, "How much to skip at the start of the file"), NOT_NEGATIVE,
     .unit = "bytes"},
    {PARAM(Voxels, slices, LIST, NULL, "Pictures to stack from front to back, in place of a file"),
     RANGE(1, VOLUME_MAX_SIDE), ITEMS(FILE, .file = &SLICE_FILE)},
    {PARAM(Voxels, stack, FILE, NULL,
           "The same for numbered pictures, as in \"scan/%03d.png\" or \"###.png\""),
     .file = &STACK_FILES},
    {PARAM(Voxels, solid, ENTITY, NULL, "A closed object to turn into voxels, in place of a file"),
     .family = &OBJECT_FAMILY, .flags = PARAM_INLINE},
    {PARAM(Voxels, resolution, INT, NULL,
           "Voxels along the longest side of a solid, or of the specimen shown with no source; 48 unless "
           "given"),
     RANGE(1, MAX_RESOLUTION)},
    {PARAM(Voxels, size, VEC3, NULL,
           "Full edge lengths; unless given, voxels are cubes and the longest is 1"),
     NOT_NEGATIVE, .flags = PARAM_UNIFORM, .unit = "m"},
    {PARAM(Voxels, threshold, NUMBER, NULL,
           "Values from here up are solid; unless given, halfway between the lowest and the highest")},
    {PARAM(Voxels, smooth, BOOL, "false", "Show a smooth iso-surface in place of cubes")},
    {PARAM(Voxels, cutaway, BLOCK, "{}", "A box to take out, whose faces show the values inside"),
     .block = &CUTAWAY},
    {PARAM(Voxels, colors, LIST, NULL, "Colours by value, for the cutaway's faces; greys unless given"),
     RAMP_ITEMS},
    {PARAM(Voxels, color_all, BOOL, "false", "Colour every face by its value, not only the cutaway's")},
};

typedef struct GivenKey {
    const char *name;
    bool given;
} GivenKey;

static const char *first_given(const GivenKey *keys, size_t count, const char *except) {
    for (size_t i = 0; i < count; i++)
        if (keys[i].given && keys[i].name != except)
            return keys[i].name;
    return NULL;
}

static RawLayout layout_of(const Voxels *voxels) {
    const int *sides = voxels->dimensions.items;
    return (RawLayout){{sides[0], sides[1], sides[2]},
                       voxels->format < 0 ? SAMPLE_UINT8 : (SampleFormat)voxels->format,
                       voxels->byte_order == 1,
                       voxels->header < 0 ? 0 : (size_t)voxels->header};
}

static bool check_raw(const Voxels *voxels, Complaint *complaint) {
    const GivenKey keys[] = {{"dimensions", voxels->dimensions.count > 0},
                             {"format", voxels->format >= 0},
                             {"byte_order", voxels->byte_order >= 0},
                             {"header", voxels->header >= 0}};
    const char *given = first_given(keys, COUNT_OF(keys), NULL);
    if (!voxels->file)
        return !given ||
               param_complain(complaint, given, "this describes a raw \"file\"; add one, or remove it");
    if (!voxels->dimensions.count)
        return param_complain(
            complaint, "file",
            "a raw file does not say its shape; add \"dimensions\", such as [256, 256, 128]");
    const RawLayout layout = layout_of(voxels);
    if (layout.format == SAMPLE_UINT8 && voxels->byte_order >= 0)
        return param_complain(complaint, "byte_order",
                              "this is for samples of 16 bits; give such a \"format\", or remove it");
    Error error;
    return volume_check_raw(&layout, ((const Text *)voxels->file)->length, &error) ||
           param_complain(complaint, "dimensions", "%s", error.message);
}

static bool check_slices(const Voxels *voxels, Complaint *complaint) {
    const Volume *const *slices = voxels->slices.items;
    for (size_t i = 0; i < voxels->slices.count; i++) {
        Error error;
        if (volume_check_slice(slices[0], slices[i], voxels->slices.count, &error))
            continue;
        char key[sizeof complaint->key];
        snprintf(key, sizeof key, "slices[%zu]", i);
        return param_complain(complaint, key, "%s", error.message);
    }
    return true;
}

static bool check(const void *values, Complaint *complaint) {
    const Voxels *voxels = values;
    const bool of_solid = voxels->solid != NO_ENTITY;
    const GivenKey sources[] = {{"file", voxels->file != NULL},
                                {"slices", voxels->slices.count > 0},
                                {"stack", voxels->stack != NULL},
                                {"solid", of_solid}};
    const char *source = first_given(sources, COUNT_OF(sources), NULL);
    const char *other = first_given(sources, COUNT_OF(sources), source);
    if (other)
        return param_complain(complaint, other, "voxels cannot have both \"%s\" and \"%s\"; remove one",
                              source, other);
    if (source && !of_solid && voxels->resolution > 0)
        return param_complain(complaint, "resolution", "\"%s\" decides the resolution; remove this key",
                              source);
    if (of_solid && !isnan(voxels->size.x))
        return param_complain(complaint, "size", "voxels take the size of their \"solid\"; use \"scale\"");
    return check_raw(voxels, complaint) && check_slices(voxels, complaint) &&
           ramp_check(voxels->colors, "colors", complaint);
}

static bool has_volume(Vec3 size) {
    return (float)size.x > 0 && (float)size.y > 0 && (float)size.z > 0;
}

static bool build_from_solid(const ShapeInput *shape, int resolution, VoxelInput input, Geometry *geometry,
                             Complaint *complaint) {
    Voxelized made = {0};
    Error error;
    const bool sound = voxelize(shape->operands, shape->operand_count, resolution, &made, &error);
    if (sound && made.finishes.count) {
        input.volume = &made.volume;
        input.labels = &made.labels;
        input.finishes = (List){made.finishes.items, made.finishes.count};
        input.box = made.box;
        input.threshold = scalar_or(input.threshold, 0.5);
        voxel_solid_build(&input, geometry);
    }
    voxelized_free(&made);
    return sound || param_complain(complaint, "solid", "%s", error.message);
}

static bool build(const ShapeInput *shape, Geometry *geometry, Complaint *complaint) {
    const Voxels *voxels = shape->values;
    const Cutaway *cut = &voxels->cutaway;
    const int resolution = voxels->resolution > 0 ? voxels->resolution : DEFAULT_RESOLUTION;
    VoxelInput input = {.threshold = voxels->threshold,
                        .smooth = voxels->smooth,
                        .cutaway = has_volume(cut->size)
                                       ? bounds_around(cut->position, vec3_scale(cut->size, 0.5))
                                       : bounds_empty(),
                        .ramp = voxels->colors,
                        .color_all = voxels->color_all};
    if (voxels->solid != NO_ENTITY)
        return build_from_solid(shape, resolution, input, geometry, complaint);

    Volume made = {0};
    if (voxels->file) {
        const RawLayout layout = layout_of(voxels);
        made = volume_from_raw(&layout, voxels->file);
    } else if (voxels->slices.count) {
        made = volume_from_slices(voxels->slices.items, voxels->slices.count);
    } else if (!voxels->stack) {
        made = volume_specimen(resolution);
    }
    input.volume = voxels->stack ? voxels->stack : &made;
    const Vec3 sides = {input.volume->sides[0], input.volume->sides[1], input.volume->sides[2]};
    const Vec3 size = isnan(voxels->size.x) ? vec3_scale(sides, 1 / vec3_largest(sides)) : voxels->size;
    input.box = bounds_around(vec3_all(0), vec3_scale(size, 0.5));
    if (has_volume(size))
        voxel_solid_build(&input, geometry);
    free(made.samples);
    return true;
}

const ShapeType SHAPE_VOXELS = {.params = {"voxels", "A volume of samples, as cubes or an iso-surface",
                                           PARAM_TABLE(Voxels, PARAMS), .check = check},
                                .build = build,
                                .children = CHILDREN_OPERANDS};
