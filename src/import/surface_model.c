#include "import/surface_model.h"

#include "base/file.h"
#include "base/table.h"
#include "geom/normals.h"
#include "import/companion.h"
#include "import/mtl.h"
#include "import/wires.h"

// Returns false only for a damaged library. Each is read once.
static bool try_library(Model *model, const char *from, Word written, Table *seen, bool *found,
                        Error *error) {
    Text name = {0}, path = {0}, content = {0};
    text_append(&name, written.start, written.length);
    *found = companion_find(from, text_string(&name), &path);
    const bool done = !*found || ++*table_slot(seen, path.bytes, path.length) > 0 ||
                      (file_read(path.bytes, READING_MAX_BYTES, &content, error) &&
                       mtl_parse(&content, path.bytes, model, error));
    text_free(&name);
    text_free(&path);
    text_free(&content);
    return done;
}

// "mtllib" names one file with spaces in its name, or several; and files get renamed along with their OBJ.
static bool read_library(Model *model, const char *from, Word line, Table *seen, Error *error) {
    bool any = false, found = false;
    if (!try_library(model, from, line, seen, &any, error))
        return false;
    if (any)
        return true;
    for (const char *at = line.start, *end = at + line.length, *space; at < end;
         at = space + 1, any |= found) {
        space = memchr(at, ' ', (size_t)(end - at));
        space = space ? space : end;
        if (!try_library(model, from, (Word){at, (size_t)(space - at)}, seen, &found, error))
            return false;
    }
    Text twin = {0};
    text_printf(&twin, "%.*smtl", (int)(strlen(path_name(from)) - strlen(path_extension(from))),
                path_name(from));
    const bool done = any || try_library(model, from, (Word){twin.bytes, twin.length}, seen, &any, error);
    text_free(&twin);
    if (!any)
        model_warn(model, "cannot find the material library %s, so its materials are plain grey",
                   word_show(line).text);
    return done;
}

static bool read_materials(Model *model, const char *path, const Dressing *dressing, Error *error) {
    Table seen = {0};
    bool done = true;
    for (size_t i = 0; done && i < dressing->libraries.count; i++)
        done = read_library(model, path, dressing->libraries.items[i], &seen, error);
    table_free(&seen);
    if (dressing->picture.length) {
        Text name = {0};
        text_append(&name, dressing->picture.start, dressing->picture.length);
        ModelMaterial material = model_material(NULL);
        material.coats[COAT_SPECULAR_STRENGTH].factor = vec3_all(0);
        material.coats[COAT_COLOR].image = mtl_add_picture(model, path, name.bytes);
        ARRAY_PUSH(model->materials, material);
        text_free(&name);
    }
    return done;
}

// A material that no library defines is still there by name, so that a scene can replace it.
static int find_material(Model *model, Table *known, Word name, bool expected) {
    int *slot = table_slot(known, name.start, name.length);
    if (*slot != TABLE_ABSENT || model->materials.count >= MODEL_MAX_NODES)
        return *slot;
    ModelMaterial plain = model_material(arena_substring(&model->arena, name.start, name.length));
    plain.coats[COAT_COLOR].factor = vec3_all(0.7);
    plain.coats[COAT_SPECULAR_STRENGTH].factor = vec3_all(0);
    if (expected)
        model_warn(model, "no library defines the material %s, so it is plain grey", word_show(name).text);
    ARRAY_PUSH(model->materials, plain);
    return *slot = (int)model->materials.count - 1;
}

// Takes over the mesh.
static void split_by_material(Model *model, Primitive *whole, const Dressing *dressing) {
    Table known = {0};
    const bool expected = model->materials.count > 0;
    for (size_t i = 0; i < model->materials.count; i++)
        if (model->materials.items[i].name)
            *table_slot(&known, model->materials.items[i].name, strlen(model->materials.items[i].name)) =
                (int)i;
    const size_t runs = dressing->runs.count, total = whole->mesh.triangle_count;
    int *materials = memory_zeroed(runs, sizeof *materials);
    for (size_t i = 0; i < runs; i++)
        materials[i] = find_material(model, &known, dressing->runs.items[i].material, expected);
    // The first list is for the faces before any "usemtl".
    Indices *corners = memory_zeroed(model->materials.count + 1, sizeof *corners);
    for (size_t i = 0, run = 0; i < total; i++) {
        while (run < runs && dressing->runs.items[run].first_triangle <= i)
            run++;
        for (int k = 0; k < 3; k++)
            ARRAY_PUSH(corners[run ? materials[run - 1] + 1 : 0], whole->mesh.triangles[i].corners[k]);
    }
    for (size_t i = 0; i <= model->materials.count; i++) {
        if (!corners[i].count)
            continue;
        size_t used;
        uint32_t *vertices = indices_compact(corners[i].items, corners[i].count, &used);
        Primitive part = primitive_gather(whole, vertices, used);
        part.material = (int)i - 1;
        part.mesh.triangles = (Triangle *)corners[i].items;
        part.mesh.triangle_count = corners[i].count / 3;
        ARRAY_PUSH(model->primitives, part);
        free(vertices);
    }
    free(corners);
    free(materials);
    table_free(&known);
    primitive_free(whole);
}

static bool add_primitives(Model *model, Polygons *polygons, const Dressing *dressing, Error *error) {
    if (!polygons->positions.count)
        return error_input(error, "the file has no vertices; was it cut short?");
    Primitive whole = {.material = dressing->picture.length ? 0 : MODEL_NONE};
    if (!polygons_to_mesh(polygons, &whole.mesh, error))
        return false;
    if (whole.mesh.triangle_count && !whole.mesh.normals &&
        !normals_generate(&whole.mesh, NORMALS_DEFAULT_CREASE, error)) {
        primitive_free(&whole);
        return false;
    }
    // Beside faces, lines are mostly a modeller's leftovers.
    if (!whole.mesh.triangle_count && dressing->line_ends.count) {
        wires_make(&whole, dressing->line_ends.items, dressing->line_ends.count / 2);
    } else if (whole.mesh.triangle_count && dressing->runs.count) {
        split_by_material(model, &whole, dressing);
        return true;
    }
    ARRAY_PUSH(model->primitives, whole);
    return true;
}

bool surface_model_parse(PolygonParser *parse, const Text *content, const char *path, Model *model,
                         Error *error) {
    Polygons polygons = {0};
    Dressing dressing = {0};
    bool done =
        parse(content, path, &polygons, &dressing, error) && read_materials(model, path, &dressing, error);
    if (done && !(done = add_primitives(model, &polygons, &dressing, error)))
        error_prefix(error, "%s: ", path);
    polygons_free(&polygons);
    dressing_free(&dressing);
    if (!done)
        return false;
    ModelNode node = model_node("mesh", MODEL_NONE);
    node.mesh = 0;
    ARRAY_PUSH(model->nodes, node);
    ARRAY_PUSH(model->meshes, (ModelMesh){.primitive_count = model->primitives.count});
    model_finish(model);
    return true;
}
