// The sphere, box, quad and plane.
#include "geom/mesh_fill.h"
#include "geom/shape.h"

typedef struct Sphere {
    double radius;
} Sphere;

static const Param SPHERE_PARAMS[] = {
    {PARAM(Sphere, radius, NUMBER, "1", "Distance from the centre to the surface"), NOT_NEGATIVE,
     .unit = "m"},
};

static bool build_sphere(const ShapeInput *input, Geometry *geometry, Complaint *complaint) {
    (void)complaint;
    const Sphere *sphere = input->values;
    if ((float)sphere->radius > 0)
        *geometry = (Geometry){.kind = GEOMETRY_SPHERE, .radius = sphere->radius};
    return true;
}

const ShapeType SHAPE_SPHERE = {
    .params = {"sphere", "A ball about the origin", PARAM_TABLE(Sphere, SPHERE_PARAMS)},
    .build = build_sphere};

// A rectangle, by where an image's right and top point on it. It faces along right x top.
typedef struct Face {
    Vec3 right, top;
} Face;

static Mesh mesh_of_faces(const Face *faces, uint32_t count, Vec3 size) {
    static const Vec2 CORNERS[] = {{0, 0}, {1, 0}, {1, 1}, {0, 1}};
    Mesh mesh = mesh_with_room(4 * count, 2 * count, MESH_UVS);
    for (uint32_t i = 0; i < count; i++) {
        Vec3 center = vec3_scale(vec3_cross(faces[i].right, faces[i].top), 0.5);
        for (uint32_t k = 0; k < 4; k++) {
            Vec3 point = vec3_add_scaled(center, faces[i].right, CORNERS[k].x - 0.5);
            point = vec3_add_scaled(point, faces[i].top, CORNERS[k].y - 0.5);
            mesh_add_vertex(&mesh, (MeshVertex){vec3_mul(point, size), CORNERS[k]});
        }
        mesh_add_quad(&mesh, 4 * i, 4 * i + 1, 4 * i + 2, 4 * i + 3);
    }
    return mesh;
}

// The top comes first, and serves as the quad.
static const Face BOX_FACES[] = {
    {{1, 0, 0}, {0, 0, -1}}, {{1, 0, 0}, {0, 0, 1}},  {{1, 0, 0}, {0, 1, 0}},
    {{-1, 0, 0}, {0, 1, 0}}, {{0, 0, -1}, {0, 1, 0}}, {{0, 0, 1}, {0, 1, 0}},
};

typedef struct Box {
    Vec3 size;
} Box;

static const Param BOX_PARAMS[] = {
    {PARAM(Box, size, VEC3, "1", "Full edge lengths"), NOT_NEGATIVE, .flags = PARAM_UNIFORM, .unit = "m"},
};

static bool build_box(const ShapeInput *input, Geometry *geometry, Complaint *complaint) {
    (void)complaint;
    geometry->mesh = mesh_of_faces(BOX_FACES, COUNT_OF(BOX_FACES), ((const Box *)input->values)->size);
    return true;
}

const ShapeType SHAPE_BOX = {.params = {"box", "A box about the origin", PARAM_TABLE(Box, BOX_PARAMS)},
                             .build = build_box};

typedef struct Quad {
    Vec2 size;
} Quad;

static const Param QUAD_PARAMS[] = {
    {PARAM(Quad, size, VEC2, "1", "Full lengths along x and z"), NOT_NEGATIVE, .flags = PARAM_UNIFORM,
     .unit = "m"},
};

static bool build_quad(const ShapeInput *input, Geometry *geometry, Complaint *complaint) {
    (void)complaint;
    const Quad *quad = input->values;
    geometry->mesh = mesh_of_faces(BOX_FACES, 1, (Vec3){quad->size.x, 0, quad->size.y});
    return true;
}

const ShapeType SHAPE_QUAD = {
    .params = {"quad", "A rectangle in y = 0, facing +Y", PARAM_TABLE(Quad, QUAD_PARAMS)},
    .build = build_quad};

static bool build_plane(const ShapeInput *input, Geometry *geometry, Complaint *complaint) {
    (void)input, (void)complaint;
    geometry->kind = GEOMETRY_PLANE;
    return true;
}

const ShapeType SHAPE_PLANE = {.params = {.name = "plane", .help = "The endless plane y = 0, facing +Y"},
                               .build = build_plane};
