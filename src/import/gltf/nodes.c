// The default scene's tree of nodes, with their skins, cameras and lights.
#include "import/gltf/document.h"

#include "base/param.h"

// Turns the columns among themselves until they are at right angles (Hestenes, 1958), so that the matrix
// that it was is the one that it is, after the returned rotation.
static Quat remove_shear(Affine *a) {
    enum { MOST_TURNS = 60 };
    const double square_enough = 1e-5; // above the rounding of a file's floats
    Vec3 *columns[] = {&a->x, &a->y, &a->z};
    Quat total = quat_identity();
    for (int i = 0; i < MOST_TURNS; i++) {
        Vec3 *p = columns[(i + 1) % 3], *q = columns[(i + 2) % 3];
        const double pp = vec3_dot(*p, *p), qq = vec3_dot(*q, *q), pq = vec3_dot(*p, *q);
        if (fabs(pq) <= square_enough * sqrt(pp * qq))
            continue;
        const double angle = scalar_atan2(2 * pq, pp - qq) / 2, sine = scalar_sin(angle),
                     cosine = scalar_cos(angle);
        const Vec3 turned = vec3_add_scaled(vec3_scale(*p, cosine), *q, sine);
        *q = vec3_add_scaled(vec3_scale(*q, cosine), *p, -sine);
        *p = turned;
        total = quat_multiply(total, quat_from_axis_angle(vec3_unit_axis(i % 3), angle));
    }
    return quat_conjugate(total);
}

// Of a matrix without shear. A column of zeros takes its direction from the others.
static JointPose decompose(Affine a) {
    const Vec3 scale = {vec3_length(a.x), vec3_length(a.y),
                        vec3_length(a.z) * (affine_determinant(&a) < 0 ? -1 : 1)};
    if (scale.x == 0)
        a.x = scale.y != 0 && scale.z != 0 ? vec3_cross(a.y, a.z) : vec3_perpendicular(vec3_add(a.y, a.z));
    if (scale.y == 0)
        a.y = scale.z != 0 ? vec3_cross(a.z, a.x) : vec3_perpendicular(a.x);
    a.z = vec3_cross(a.x, a.y);
    return (JointPose){a.origin, vec3_length(a.z) > 0 ? quat_from_affine(&a) : quat_identity(), scale};
}

static Affine from_columns(const double *m) {
    return (Affine){{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}, {m[12], m[13], m[14]}};
}

// Returns its place.
static int push_node(Gltf *gltf, const cJSON *json, ModelNode node) {
    if (gltf->model->nodes.count == MODEL_MAX_NODES)
        gltf_fail(gltf, json, NULL, "the model has more than the limit of %d nodes; join some of them",
                  MODEL_MAX_NODES);
    ARRAY_PUSH(gltf->model->nodes, node);
    return (int)gltf->model->nodes.count - 1;
}

// Shear is not allowed, but exporters write it, and an extra parent can stand for it.
static void read_placement(Gltf *gltf, const cJSON *json, ModelNode *node) {
    double rotation[] = {0, 0, 0, 1}, matrix[16] = {0};
    gltf_numbers(gltf, json, "rotation", rotation, 4);
    node->rest = (JointPose){gltf_vec3(gltf, json, "translation", vec3_all(0)), quat_from_numbers(rotation),
                             gltf_vec3(gltf, json, "scale", vec3_all(1))};
    if (!gltf_member(json, "matrix"))
        return;
    gltf_numbers(gltf, json, "matrix", matrix, 16);
    Affine parent_from_node = from_columns(matrix);
    const Quat first = remove_shear(&parent_from_node);
    node->rest = decompose(parent_from_node);
    if (first.w == 1)
        return;
    ModelNode outer = model_node(NULL, node->parent);
    outer.rest = node->rest;
    *node = model_node(node->name, push_node(gltf, json, outer));
    node->rest.rotation = first;
}

static void give_mesh(Gltf *gltf, const cJSON *json, int index, ModelNode *node) {
    Model *model = gltf->model;
    const ModelMesh *mesh = &model->meshes.items[index];
    enum { PLACED_PRIMITIVE = 512, POSED_VERTEX = 24 }; // bytes, roughly, once it is in a scene
    gltf_spend(gltf, json, mesh->target_count, (1 + mesh->primitive_count) * sizeof(MorphTarget));
    for (size_t i = 0; i < mesh->primitive_count && !gltf->failed; i++) {
        const Primitive *primitive = &model->primitives.items[mesh->first_primitive + i];
        const bool posed = primitive->target_count || (primitive->influences && gltf_member(json, "skin"));
        gltf_spend(gltf, json, 1, PLACED_PRIMITIVE + posed * POSED_VERTEX * primitive->mesh.vertex_count);
    }
    if (gltf->failed)
        return;
    node->mesh = index;
    node->first_weight = model->weights.count;
    if (!mesh->target_count)
        return;
    for (size_t i = 0; i < mesh->target_count; i++)
        ARRAY_PUSH(model->weights, 0);
    gltf_numbers(gltf, gltf_member(json, "weights") ? json : gltf->lists[GLTF_MESHES].items[index], "weights",
                 model->weights.items + node->first_weight, mesh->target_count);
}

// EXT_mesh_gpu_instancing: the node's mesh is drawn at each of these places instead.
static void add_instances(Gltf *gltf, const cJSON *json, const cJSON *attributes, int parent, int mesh) {
    static const char *const KEYS[] = {"TRANSLATION", "ROTATION", "SCALE"};
    float *values[3];
    size_t count = 0;
    for (int i = 0; i < 3; i++) {
        const int width = i == CHANNEL_ROTATION ? 4 : 3;
        const Accessor accessor = gltf_accessor(gltf, attributes, KEYS[i], width, width);
        if (count && accessor.count && accessor.count != count)
            gltf_fail(gltf, attributes, KEYS[i], "has %zu elements for %zu instances", accessor.count, count);
        count = accessor.count ? accessor.count : count;
        values[i] = gltf_floats(gltf, &accessor, NULL, accessor.count, width, false);
    }
    for (size_t i = 0; i < count && !gltf->failed; i++) {
        ModelNode node = model_node(NULL, parent);
        const float *turn = values[CHANNEL_ROTATION];
        if (values[CHANNEL_TRANSLATION])
            node.rest.translation = vec3_from_float(((Float3 *)values[CHANNEL_TRANSLATION])[i]);
        if (turn)
            node.rest.rotation =
                quat_from_numbers((double[]){turn[4 * i], turn[4 * i + 1], turn[4 * i + 2], turn[4 * i + 3]});
        if (values[CHANNEL_SCALE])
            node.rest.scale = vec3_from_float(((Float3 *)values[CHANNEL_SCALE])[i]);
        give_mesh(gltf, json, mesh, &node);
        push_node(gltf, json, node);
    }
    for (int i = 0; i < 3; i++)
        free(values[i]);
}

// A node outside the scene is there only as a joint, and shows nothing.
static void add_node(Gltf *gltf, int index, int parent, bool shown) {
    const cJSON *json = gltf->lists[GLTF_NODES].items[index];
    ModelNode node = model_node(gltf_string(gltf, json, "name", NULL), parent);
    read_placement(gltf, json, &node);
    const int mesh = shown ? gltf_index(gltf, json, "mesh", GLTF_MESHES) : MODEL_NONE;
    const cJSON *instances =
        gltf_object(gltf, gltf_extension(gltf, json, "EXT_mesh_gpu_instancing"), "attributes");
    if (mesh != MODEL_NONE && !instances) {
        give_mesh(gltf, json, mesh, &node);
        node.skin = gltf_index(gltf, json, "skin", GLTF_SKINS);
    }
    if (shown) {
        node.camera = gltf_index(gltf, json, "camera", GLTF_CAMERAS);
        node.light =
            gltf_index(gltf, gltf_extension(gltf, json, "KHR_lights_punctual"), "light", GLTF_LIGHTS);
    }
    gltf->node_places[index] = push_node(gltf, json, node);
    if (mesh != MODEL_NONE && instances)
        add_instances(gltf, json, instances, gltf->node_places[index], mesh);
}

// With a stack of its own, since a chain may be as long as the file.
static void add_tree(Gltf *gltf, int root, bool shown) {
    typedef struct Visit {
        const cJSON *next_child;
        int place;
    } Visit;
    ARRAY(Visit) stack = {0};
    for (int index = root, parent = MODEL_NONE; index != MODEL_NONE;) {
        add_node(gltf, index, parent, shown);
        const cJSON *children = gltf_array(gltf, gltf->lists[GLTF_NODES].items[index], "children");
        ARRAY_PUSH(stack, (Visit){children ? children->child : NULL, gltf->node_places[index]});
        while (stack.count && !stack.items[stack.count - 1].next_child)
            stack.count--;
        if (!stack.count)
            break;
        Visit *top = &stack.items[stack.count - 1];
        index = gltf_index_value(gltf, top->next_child, &gltf->lists[GLTF_NODES]);
        parent = top->place;
        top->next_child = top->next_child->next;
    }
    free(stack.items);
}

// For each node, the top of its tree. Fails unless the nodes form trees.
static int *find_roots(Gltf *gltf) {
    const GltfList *nodes = &gltf->lists[GLTF_NODES];
    int *roots = arena_alloc(&gltf->scratch, nodes->count, sizeof *roots);
    for (size_t i = 0; i < nodes->count; i++)
        roots[i] = (int)i;
    for (size_t i = 0; i < nodes->count; i++) {
        const cJSON *children = gltf_array(gltf, nodes->items[i], "children");
        GLTF_FOR_EACH (item, children) {
            const int child = gltf_index_value(gltf, item, nodes);
            int top = (int)i;
            for (; roots[top] != top; top = roots[top])
                roots[top] = roots[roots[top]];
            if (child != MODEL_NONE && (roots[child] != child || child == top))
                gltf_fail(gltf, item, NULL, "node %d %s; the nodes must form trees", child,
                          roots[child] != child ? "has another parent" : "would be its own ancestor");
            else if (child != MODEL_NONE)
                roots[child] = top;
        }
    }
    for (size_t i = 0; i < nodes->count; i++)
        while (roots[roots[i]] != roots[i])
            roots[i] = roots[roots[i]];
    return roots;
}

static void add_listed_trees(Gltf *gltf, const cJSON *list, const int *roots, bool shown) {
    GLTF_FOR_EACH (item, list) {
        const int index = gltf_index_value(gltf, item, &gltf->lists[GLTF_NODES]);
        if (index != MODEL_NONE && gltf->node_places[index] == MODEL_NONE)
            add_tree(gltf, roots[index], shown);
    }
}

// A file with no scene shows all its nodes, and one with no nodes its meshes.
static void add_scene(Gltf *gltf, const int *roots) {
    const GltfList *scenes = &gltf->lists[GLTF_SCENES], *nodes = &gltf->lists[GLTF_NODES];
    const cJSON *scene = gltf_follow(gltf, gltf->root, "scene", GLTF_SCENES);
    add_listed_trees(gltf, gltf_array(gltf, scene || !scenes->count ? scene : scenes->items[0], "nodes"),
                     roots, true);
    for (size_t i = 0; !scenes->count && i < nodes->count && !gltf->failed; i++)
        if (roots[i] == (int)i)
            add_tree(gltf, (int)i, true);
    for (size_t i = 0; !nodes->count && i < gltf->model->meshes.count && !gltf->failed; i++) {
        const cJSON *json = gltf->lists[GLTF_MESHES].items[i];
        ModelNode node = model_node(gltf_string(gltf, json, "name", NULL), MODEL_NONE);
        give_mesh(gltf, json, (int)i, &node);
        push_node(gltf, json, node);
    }
}

static ModelSkin read_skin(Gltf *gltf, const cJSON *json, const int *roots) {
    Model *model = gltf->model;
    const cJSON *joints = gltf_array(gltf, gltf_require(gltf, json, "joints"), "joints");
    const size_t count = (size_t)cJSON_GetArraySize(joints);
    add_listed_trees(gltf, joints, roots, false);
    const Accessor accessor = gltf_accessor(gltf, json, "inverseBindMatrices", 16, 16);
    if (accessor.json && accessor.count < count)
        gltf_fail(gltf, json, "inverseBindMatrices", "there are %zu for %zu joints; the file is damaged",
                  accessor.count, count);
    float *matrices = gltf_floats(gltf, &accessor, NULL, count, 16, false);
    ModelSkin skin = {arena_alloc(&model->arena, count, sizeof(int)),
                      arena_alloc(&model->arena, count, sizeof(Affine))};
    for (const cJSON *item = gltf->failed ? NULL : joints->child; item; item = item->next, skin.count++) {
        double matrix[16] = {[0] = 1, [5] = 1, [10] = 1};
        for (size_t i = 0; matrices && i < 16; i++)
            matrix[i] = matrices[16 * skin.count + i];
        skin.bone_from_mesh[skin.count] = from_columns(matrix);
        skin.joints[skin.count] = gltf->node_places[(size_t)item->valuedouble];
        model->nodes.items[skin.joints[skin.count]].is_joint = true;
    }
    free(matrices);
    return skin;
}

static void check_skinned(Gltf *gltf, const cJSON *json, const ModelNode *node) {
    const Model *model = gltf->model;
    const ModelMesh *mesh = &model->meshes.items[node->mesh];
    for (size_t i = 0; i < mesh->primitive_count; i++) {
        const size_t needed = model->primitives.items[mesh->first_primitive + i].bones_needed;
        if (needed > model->skins.items[node->skin].count)
            gltf_fail(gltf, json, "skin", "its mesh uses joint %zu, but the skin has %zu, counted from 0",
                      needed - 1, model->skins.items[node->skin].count);
    }
}

static ModelCamera read_camera(Gltf *gltf, const cJSON *json) {
    static const char *const TYPES[] = {"perspective", "orthographic", NULL};
    const int type = gltf_choice(gltf, json, "type", TYPES);
    const cJSON *lens = gltf_object(gltf, gltf_require(gltf, json, TYPES[type]), TYPES[type]);
    const char *key = type ? "ymag" : "yfov";
    const double size = fabs(gltf_number(gltf, gltf_require(gltf, lens, key), key, 1));
    if (size == 0)
        gltf_fail(gltf, lens, key, "is 0, so the camera sees nothing");
    return (ModelCamera){type, scalar_min(scalar_degrees(size), 179), scalar_min(2 * size, PARAM_LARGEST)};
}

static ModelLight read_light(Gltf *gltf, const cJSON *json) {
    const cJSON *spot = gltf_object(gltf, json, "spot");
    const double outer =
        scalar_clamp(scalar_degrees(gltf_number(gltf, spot, "outerConeAngle", PI / 4)), 1e-3, 90);
    return (ModelLight){
        gltf_choice(gltf, gltf_require(gltf, json, "type"), "type", STRINGS("directional", "point", "spot")),
        vec3_max(gltf_vec3(gltf, json, "color", vec3_all(1)), vec3_all(0)),
        scalar_max(gltf_number(gltf, json, "intensity", 1), 0),
        scalar_clamp(scalar_degrees(gltf_number(gltf, spot, "innerConeAngle", 0)), 0, outer), outer};
}

void gltf_read_nodes(Gltf *gltf) {
    Model *model = gltf->model;
    const GltfList *lists = gltf->lists, *nodes = &lists[GLTF_NODES];
    const int *roots = find_roots(gltf);
    gltf->node_places = arena_alloc(&gltf->scratch, nodes->count, sizeof(int));
    for (size_t i = 0; i < nodes->count; i++)
        gltf->node_places[i] = MODEL_NONE;
    add_scene(gltf, roots);
    for (size_t i = 0; i < lists[GLTF_SKINS].count && !gltf->failed; i++) {
        const ModelSkin skin = read_skin(gltf, lists[GLTF_SKINS].items[i], roots);
        ARRAY_PUSH(model->skins, skin);
    }
    for (size_t i = 0; i < nodes->count && !gltf->failed; i++)
        if (gltf->node_places[i] != MODEL_NONE && model->nodes.items[gltf->node_places[i]].skin != MODEL_NONE)
            check_skinned(gltf, nodes->items[i], &model->nodes.items[gltf->node_places[i]]);
    for (size_t i = 0; i < lists[GLTF_CAMERAS].count; i++)
        ARRAY_PUSH(model->cameras, read_camera(gltf, lists[GLTF_CAMERAS].items[i]));
    for (size_t i = 0; i < lists[GLTF_LIGHTS].count; i++)
        ARRAY_PUSH(model->lights, read_light(gltf, lists[GLTF_LIGHTS].items[i]));
}
