// Looks up the textures of displacement at the vertices of a mesh.
#include "shot/deformation.h"

#include "anim/deformers/displace.h"
#include "shade/texture.h"

// The scene's textures, of which only those that displace are filled in.
typedef struct Relief {
    TextureSet set;
    bool *needed;
    Arena values;
    size_t pass; // in which the set was prepared
} Relief;

static Texture texture_at(const Scene *scene, int index, double time, Arena *arena) {
    const Entity *entity = &scene->entities[FAMILY_TEXTURE].items[index];
    return (Texture){entity->type, animated_at(&entity->common, time, arena),
                     animated_at(&entity->own, time, arena)};
}

// A shutter stays within one picture of a film.
static int frame_at(const Scene *scene, double time) {
    return (int)scalar_clamp(floor(time * scene->fps + 1e-6), 0, SCENE_MAX_FRAMES);
}

static void add_input(void *context, int input) {
    Step *step = context;
    for (size_t i = 0; i < step->textures.count; i++)
        if (step->textures.items[i] == input - 1)
            return;
    ARRAY_PUSH(step->textures, input - 1);
}

void displace_step_open(Shapes *shapes, Step *step, bool *changes) {
    const Scene *scene = shapes->scene;
    if (!shapes->relief) {
        shapes->relief = memory_zeroed(1, sizeof(Relief));
        shapes->relief->needed = memory_zeroed(scene->entities[FAMILY_TEXTURE].count, sizeof(bool));
    }
    add_input(step, ((const Displace *)step->values)->texture + 1);
    for (size_t i = 0; i < step->textures.count; i++) {
        const Entity *entity = &scene->entities[FAMILY_TEXTURE].items[step->textures.items[i]];
        const Texture texture = {entity->type, entity->common.values, entity->own.values};
        shapes->relief->needed[step->textures.items[i]] = true;
        step->in_world |= texture_is_in_world(&texture);
        *changes |=
            entity_changes(entity) ||
            texture_picture_number(&texture, 0) != texture_picture_number(&texture, 1) ||
            texture_picture_number(&texture, 0) != texture_picture_number(&texture, scene->frame_count - 1);
        texture_visit_inputs(&texture, add_input, step);
    }
}

void displace_step_sign(const Shapes *shapes, const Step *step, double time, Text *signature) {
    Arena scratch = {0};
    for (size_t i = 0; i < step->textures.count; i++) {
        const Entity *entity = &shapes->scene->entities[FAMILY_TEXTURE].items[step->textures.items[i]];
        const Texture texture = texture_at(shapes->scene, step->textures.items[i], time, &scratch);
        const int picture = texture_picture_number(&texture, frame_at(shapes->scene, time));
        animated_signature(&entity->common, time, signature);
        animated_signature(&entity->own, time, signature);
        text_append(signature, &picture, sizeof picture);
    }
    arena_free(&scratch);
}

void relief_close(Relief *relief) {
    if (!relief)
        return;
    texture_set_free(&relief->set);
    arena_free(&relief->values);
    free(relief->needed);
    free(relief);
}

static bool prepare_relief(Deforming *job) {
    const Scene *scene = job->shapes->scene;
    Relief *relief = job->shapes->relief;
    if (relief->pass == job->shapes->pass)
        return true;
    arena_free(&relief->values);
    relief->set.list.count = 0;
    for (int i = 0; i < (int)scene->entities[FAMILY_TEXTURE].count; i++)
        ARRAY_PUSH(relief->set.list,
                   relief->needed[i] ? texture_at(scene, i, job->time, &relief->values) : (Texture){0});
    size_t failed;
    Complaint complaint;
    if (!texture_set_prepare(&relief->set, frame_at(scene, job->time), &failed, &complaint))
        return param_complain(&job->complaint, "texture", "%s", complaint.error.message);
    relief->pass = job->shapes->pass;
    return true;
}

typedef struct Sampling {
    const TextureSet *set;
    int texture;
    Mesh mesh;                 // as it is now
    const uint32_t *triangles; // by vertex: one more than its largest, or 0
    const Affine *world_from_layer;
    double footprint;
    float *samples;
} Sampling;

static uint32_t *largest_triangles(const Mesh *mesh) {
    uint32_t *triangles = memory_zeroed(mesh->vertex_count, sizeof *triangles);
    float *areas = memory_zeroed(mesh->vertex_count, sizeof *areas);
    for (uint32_t i = 0; i < mesh->triangle_count; i++) {
        const float area = (float)vec3_length(mesh_face_vector(mesh, i));
        for (int k = 0; k < 3; k++) {
            const uint32_t vertex = mesh->triangles[i].corners[k];
            if (area > areas[vertex])
                areas[vertex] = area, triangles[vertex] = i + 1;
        }
    }
    free(areas);
    return triangles;
}

static void describe_triangle(const Mesh *mesh, size_t triangle, TexturePoint *point) {
    const Vec3 face = mesh_face_vector(mesh, triangle), dual = vec3_scale(face, 1 / vec3_dot(face, face));
    point->normal = vec3_normalize(face);
    for (int k = 0; mesh->uvs && k < 3; k++) {
        const Float2 uv = mesh->uvs[mesh->triangles[triangle].corners[k]];
        const Vec3 slope = vec3_cross(dual, vec3_sub(mesh_corner(mesh, triangle, (k + 2) % 3),
                                                     mesh_corner(mesh, triangle, (k + 1) % 3)));
        point->u_gradient = vec3_add_scaled(point->u_gradient, slope, uv.x);
        point->v_gradient = vec3_add_scaled(point->v_gradient, slope, uv.y);
    }
}

static void sample_span(void *context, size_t first, size_t end) {
    const Sampling *job = context;
    const Mesh *mesh = &job->mesh;
    for (size_t i = first; i < end; i++) {
        TexturePoint point = {.position = vec3_from_float(mesh->positions[i]),
                              .normal = {0, 1, 0},
                              .uv = mesh->uvs ? (Vec2){mesh->uvs[i].x, mesh->uvs[i].y} : (Vec2){0},
                              .vertex_color = mesh->colors ? vec3_from_float(mesh->colors[i]) : vec3_all(1),
                              .footprint = job->footprint,
                              .world_from_object = job->world_from_layer};
        if (!vec3_is_finite(point.position))
            continue;
        point.world_position = affine_point(job->world_from_layer, point.position);
        if (job->triangles[i])
            describe_triangle(mesh, job->triangles[i] - 1, &point);
        if (mesh->normals)
            point.normal = vec3_from_float(mesh->normals[i]);
        job->samples[i] = (float)texture_number(job->set, job->texture, &point, TEXTURE_DATA);
    }
}

bool displace_step(Deforming *job, const Step *step, double footprint, Sheet *sheet) {
    if (!prepare_relief(job))
        return false;
    const Displace *displace = step->values;
    const Affine identity = affine_identity();
    const int holder = job->deformation->layers.items[step->layer].node;
    Sampling sampling = {.set = &job->shapes->relief->set,
                         .texture = displace->texture + 1,
                         .mesh = sheet->rest,
                         .world_from_layer =
                             step->in_world ? &job->shapes->world_from_node[holder] : &identity,
                         .footprint = footprint,
                         .samples = memory_zeroed(sheet->count, sizeof(float))};
    sampling.mesh.positions = sheet->positions;
    sampling.mesh.normals = sheet->normals;
    uint32_t *triangles = largest_triangles(&sampling.mesh);
    sampling.triangles = triangles;
    spans_for(sheet->pool, sheet->count, sample_span, &sampling);
    displace_sheet(displace, sampling.samples, sheet);
    free(triangles);
    free(sampling.samples);
    return true;
}
