// Meshes: their primitives in every mode, with skin weights and morph targets.
#include "import/gltf/document.h"

#include "geom/normals.h"
#include "import/wires.h"

#include <stdio.h>
#include <string.h>

typedef enum { POINTS, LINES, LINE_LOOP, LINE_STRIP, TRIANGLES, TRIANGLE_STRIP, TRIANGLE_FAN } Mode;
enum { MOST_INFLUENCE_SETS = 4 };

// The vertices that one primitive takes from its accessors.
typedef struct Selection {
    Gltf *gltf;
    size_t available, count;
    uint32_t *places; // NULL for all
} Selection;

// NULL if it is absent.
static void *read_attribute(const Selection *selection, const cJSON *attributes, const char *key, int width,
                            bool forgiving) {
    const int most = strcmp(key, "COLOR_0") == 0 ? 4 : width;
    const Accessor accessor = gltf_accessor(selection->gltf, attributes, key, width, most);
    if (accessor.json && accessor.count != selection->available)
        gltf_fail(selection->gltf, attributes, key, "has %zu elements for %zu vertices; the file is damaged",
                  accessor.count, selection->available);
    return gltf_floats(selection->gltf, &accessor, selection->places, selection->count, width, forgiving);
}

// A mesh has one set of coordinates: that of its material's first picture.
static void read_uvs(const Selection *selection, const cJSON *attributes, Primitive *primitive) {
    Model *model = selection->gltf->model;
    int set = MODEL_NONE;
    for (int i = 0; primitive->material != MODEL_NONE && i < COAT_COUNT; i++) {
        Coat *coat = &model->materials.items[primitive->material].coats[i];
        if (coat->image != MODEL_NONE && set == MODEL_NONE)
            set = coat->uv_set;
        if (coat->image != MODEL_NONE && coat->uv_set != set)
            model_warn(
                model,
                "a material's pictures use several sets of texture coordinates; all are laid by its first");
    }
    char key[32];
    snprintf(key, sizeof key, "TEXCOORD_%d", set == MODEL_NONE ? 0 : set);
    Float2 *uvs = primitive->mesh.uvs = read_attribute(selection, attributes, key, 2, true);
    for (size_t i = 0; uvs && i < selection->count; i++)
        uvs[i].y = 1 - uvs[i].y;
}

// A vertex with no weight follows its first joint.
static void normalize_weights(Primitive *primitive) {
    for (size_t vertex = 0; vertex < primitive->mesh.vertex_count; vertex++) {
        Influence *own = primitive->influences + vertex * primitive->per_vertex;
        double sum = 0;
        for (size_t i = 0; i < primitive->per_vertex; i++)
            sum += own[i].weight;
        for (size_t i = 0; i < primitive->per_vertex; i++) {
            own[i].weight = sum > 0 ? (float)(own[i].weight / sum) : (float)(i == 0);
            own[i].bone = own[i].weight > 0 ? own[i].bone : 0; // exporters leave anything in unused places
            if (own[i].bone >= primitive->bones_needed)
                primitive->bones_needed = own[i].bone + 1U;
        }
    }
}

static void read_influences(const Selection *selection, const cJSON *attributes, Primitive *primitive) {
    float *joints[MOST_INFLUENCE_SETS], *weights[MOST_INFLUENCE_SETS];
    size_t sets = 0;
    for (; sets < MOST_INFLUENCE_SETS; sets++) {
        char joints_key[16], weights_key[16];
        snprintf(joints_key, sizeof joints_key, "JOINTS_%zu", sets);
        snprintf(weights_key, sizeof weights_key, "WEIGHTS_%zu", sets);
        if (!gltf_member(attributes, joints_key))
            break;
        joints[sets] = read_attribute(selection, attributes, joints_key, 4, false);
        weights[sets] = read_attribute(selection, gltf_require(selection->gltf, attributes, weights_key),
                                       weights_key, 4, true);
    }
    if (sets && !selection->gltf->failed) {
        const size_t each = primitive->per_vertex = 4 * sets;
        primitive->influences = memory_zeroed(selection->count, each * sizeof(Influence));
        for (size_t i = 0; i < selection->count * each; i++) {
            const size_t set = i % each / 4, place = i / each * 4 + i % 4;
            primitive->influences[i] = (Influence){(uint32_t)scalar_clamp(joints[set][place], 0, UINT16_MAX),
                                                   fmaxf(weights[set][place], 0)};
        }
        normalize_weights(primitive);
    }
    for (size_t i = 0; i < sets; i++) {
        free(joints[i]);
        free(weights[i]);
    }
}

static void read_vertices(const Selection *selection, const cJSON *json, Primitive *primitive) {
    Gltf *gltf = selection->gltf;
    const cJSON *attributes = gltf_object(gltf, json, "attributes");
    Mesh *mesh = &primitive->mesh;
    mesh->vertex_count = selection->count;
    mesh->positions = read_attribute(selection, attributes, "POSITION", 3, false);
    mesh->normals = read_attribute(selection, attributes, "NORMAL", 3, true);
    mesh->colors = read_attribute(selection, attributes, "COLOR_0", 3, true);
    for (size_t i = 0; mesh->colors && i < selection->count; i++)
        mesh->colors[i] = vec3_to_float(vec3_clamp(vec3_from_float(mesh->colors[i]), 0, 1));
    read_uvs(selection, attributes, primitive);
    read_influences(selection, attributes, primitive);
    const GltfList targets = gltf_list(gltf, json, "targets");
    primitive->targets = memory_zeroed(primitive->target_count = targets.count, sizeof(ModelTarget));
    for (size_t i = 0; i < targets.count; i++) {
        primitive->targets[i].positions = read_attribute(selection, targets.items[i], "POSITION", 3, false);
        primitive->targets[i].normals = read_attribute(selection, targets.items[i], "NORMAL", 3, true);
    }
}

static void make_triangles(Mode mode, const uint32_t *indices, size_t count, Mesh *mesh) {
    const size_t most = mode == TRIANGLES ? count / 3 : count < 3 ? 0 : count - 2;
    mesh->triangles = memory_resize(NULL, most, sizeof(Triangle));
    for (size_t i = 0; i < most; i++) {
        const Triangle t =
            mode == TRIANGLES      ? (Triangle){{indices[3 * i], indices[3 * i + 1], indices[3 * i + 2]}}
            : mode == TRIANGLE_FAN ? (Triangle){{indices[i + 1], indices[i + 2], indices[0]}}
                                   : (Triangle){{indices[i], indices[i + 1 + i % 2], indices[i + 2 - i % 2]}};
        if (t.corners[0] != t.corners[1] && t.corners[1] != t.corners[2] && t.corners[2] != t.corners[0])
            mesh->triangles[mesh->triangle_count++] = t;
    }
}

// A zero normal takes the mean of its faces'. No vertex is split, so skin weights and targets still fit.
static void mend_normals(Mesh *mesh) {
    size_t absent = 0;
    for (size_t i = 0; i < mesh->vertex_count; i++) {
        mesh->normals[i] = vec3_to_float(vec3_normalize(vec3_from_float(mesh->normals[i])));
        absent += normal_is_absent(mesh->normals[i]);
    }
    if (!absent)
        return;
    Vec3 *sums = memory_zeroed(mesh->vertex_count, sizeof *sums);
    for (size_t i = 0; i < 3 * mesh->triangle_count; i++) {
        Vec3 *sum = &sums[mesh->triangles[i / 3].corners[i % 3]];
        *sum = vec3_add(*sum, mesh_face_vector(mesh, i / 3));
    }
    for (size_t i = 0; i < mesh->vertex_count; i++)
        if (normal_is_absent(mesh->normals[i]))
            mesh->normals[i] =
                vec3_length(sums[i]) > 0 ? vec3_to_float(vec3_normalize(sums[i])) : NORMALS_UNUSED;
    free(sums);
}

static void make_wires(Gltf *gltf, const cJSON *json, Mode mode, const uint32_t *indices, size_t count,
                       Primitive *primitive) {
    const size_t lines = mode == LINES ? count / 2 : count - (mode == LINE_STRIP);
    const size_t vertex_size =
        sizeof(Float3) * (4 + 2 * primitive->target_count) + sizeof(Influence) * primitive->per_vertex;
    if (!gltf_spend(gltf, json, lines, WIRE_VERTICES * vertex_size))
        return;
    uint32_t *ends = memory_zeroed(lines, 2 * sizeof *ends);
    for (size_t i = 0; i < 2 * lines; i++)
        ends[i] = indices[mode == LINES ? i : (i + 1) / 2 % count];
    wires_make(primitive, ends, lines);
    free(ends);
}

static uint32_t *read_indices(Gltf *gltf, const cJSON *json, size_t vertex_count, size_t *count) {
    const Accessor accessor = gltf_accessor(gltf, json, "indices", 1, 1);
    *count = accessor.json ? accessor.count : vertex_count;
    if (accessor.json)
        return gltf_indices(gltf, &accessor, vertex_count);
    if (!gltf_spend(gltf, json, *count, sizeof(uint32_t)))
        return NULL;
    uint32_t *indices = memory_resize(NULL, *count, sizeof *indices);
    for (size_t i = 0; i < *count; i++)
        indices[i] = (uint32_t)i;
    return indices;
}

// Returns whether there is anything to show.
static bool read_primitive(Gltf *gltf, const cJSON *json, Primitive *primitive) {
    static const char DRACO[] = "KHR_draco_mesh_compression";
    const size_t mode = gltf_size(gltf, json, "mode", TRIANGLES);
    if (mode > TRIANGLE_FAN)
        gltf_fail(gltf, json, "mode", "unknown mode %zu; glTF has 0 to %d", mode, TRIANGLE_FAN);
    const Accessor positions = gltf_accessor(
        gltf, gltf_object(gltf, gltf_require(gltf, json, "attributes"), "attributes"), "POSITION", 3, 3);
    if (gltf_extension(gltf, json, DRACO) && !gltf_member(positions.json, "bufferView"))
        gltf_fail(gltf, json, NULL, GLTF_COMPRESSED, DRACO);
    primitive->material = gltf_index(gltf, json, "material", GLTF_MATERIALS);
    size_t count = 0;
    uint32_t *indices = positions.count ? read_indices(gltf, json, positions.count, &count) : NULL;
    if ((mode == TRIANGLES  ? count / 3
         : mode > TRIANGLES ? count
         : mode == POINTS   ? 0
                            : count * WIRE_VERTICES) > MESH_MAX_TRIANGLES)
        gltf_fail(gltf, json, NULL, "has more than the limit of %d triangles; simplify or split it",
                  MESH_MAX_TRIANGLES);
    if (gltf->failed || !count) {
        free(indices);
        return false;
    }
    // Many primitives may share one large set of vertices.
    Selection selection = {gltf, positions.count, positions.count};
    if (mode == POINTS || count < positions.count)
        selection.places = indices_compact(indices, count, &selection.count);
    read_vertices(&selection, json, primitive);
    if (!gltf->failed && mode >= TRIANGLES)
        make_triangles((Mode)mode, indices, count, &primitive->mesh);
    else if (!gltf->failed && mode != POINTS)
        make_wires(gltf, json, (Mode)mode, indices, count, primitive);
    if (!gltf->failed && primitive->mesh.normals)
        mend_normals(&primitive->mesh);
    free(selection.places);
    free(indices);
    return !gltf->failed && (mode == POINTS || primitive->mesh.triangle_count);
}

// By a convention that the specification mentions.
static const char **read_target_names(Gltf *gltf, const cJSON *json, size_t count) {
    const char **names = arena_alloc(&gltf->model->arena, count, sizeof *names);
    const cJSON *list = gltf_member(gltf_member(json, "extras"), "targetNames");
    const cJSON *given = cJSON_IsArray(list) ? list->child : NULL;
    for (size_t i = 0; i < count; i++, given = given ? given->next : NULL) {
        const char *name = cJSON_GetStringValue(given);
        names[i] = name && *name ? arena_string(&gltf->model->arena, name)
                                 : arena_printf(&gltf->model->arena, "target%zu", i);
    }
    return names;
}

static ModelMesh read_mesh(Gltf *gltf, const cJSON *json) {
    Model *model = gltf->model;
    ModelMesh mesh = {model->primitives.count};
    const GltfList primitives = gltf_list(gltf, gltf_require(gltf, json, "primitives"), "primitives");
    for (size_t i = 0; i < primitives.count && !gltf->failed; i++) {
        const size_t targets = (size_t)cJSON_GetArraySize(gltf_array(gltf, primitives.items[i], "targets"));
        if (targets && mesh.target_count && targets != mesh.target_count)
            gltf_fail(gltf, primitives.items[i], "targets",
                      "there are %zu, but the mesh's other primitives have %zu", targets, mesh.target_count);
        mesh.target_count = targets ? targets : mesh.target_count;
        Primitive primitive = {0};
        if (read_primitive(gltf, primitives.items[i], &primitive))
            ARRAY_PUSH(model->primitives, primitive);
        else
            primitive_free(&primitive);
    }
    mesh.primitive_count = model->primitives.count - mesh.first_primitive;
    mesh.target_names = read_target_names(gltf, json, mesh.target_count);
    return mesh;
}

void gltf_read_meshes(Gltf *gltf) {
    const GltfList *meshes = &gltf->lists[GLTF_MESHES];
    for (size_t i = 0; i < meshes->count && !gltf->failed; i++)
        ARRAY_PUSH(gltf->model->meshes, read_mesh(gltf, meshes->items[i]));
}
