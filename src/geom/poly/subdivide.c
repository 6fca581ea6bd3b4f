// Catmull and Clark (1978), with the crease rules of DeRose, Kass and Truong (1998).
// The same faces are refined in two layers. In the layer of positions they are joined wherever they touch.
// In that of UVs and colours they come apart at seams, which so become boundaries.
// A corner also names the edge that runs from it to the next corner of its face.
#include "geom/poly/subdivide.h"

#include "base/hash.h"
#include "geom/mesh_fill.h"

#define NONE UINT32_MAX

enum { MOST_WIDTH = 5 };

typedef struct Layer {
    double *values; // `width` numbers for each vertex
    int width;
    bool pins_boundary;
    size_t vertex_count;
    uint32_t *corners;
} Layer;

typedef struct Net {
    size_t face_count, corner_count;
    uint32_t *starts; // the first corner of each face, and then the end
    bool *sharp;      // by corner
} Net;

typedef struct Edge {
    uint32_t ends[2];
    uint32_t faces[2], face_count;
    bool sharp;
} Edge;

typedef struct Edges {
    ARRAY(Edge) list;
    uint32_t *of_corner;
} Edges;

// What meets at a vertex.
typedef struct Star {
    uint32_t faces, edges, sharp_edges;
    bool on_boundary;
} Star;

static uint32_t *empty_slots(size_t entries, size_t *mask) {
    size_t count = 2;
    while (count < 2 * entries)
        count *= 2;
    *mask = count - 1;
    return memset(memory_aligned(count, sizeof(uint32_t)), 0xff, count * sizeof(uint32_t));
}

static uint32_t next_corner(const Net *net, size_t face, uint32_t corner) {
    return corner + 1 < net->starts[face + 1] ? corner + 1 : net->starts[face];
}

static Edges find_edges(const Net *net, const Layer *layer) {
    Edges edges = {.of_corner = memory_zeroed(net->corner_count, sizeof(uint32_t))};
    ARRAY_RESERVE(edges.list, net->corner_count / 2);
    size_t mask;
    uint32_t *slots = empty_slots(net->corner_count, &mask);
    for (uint32_t face = 0; face < net->face_count; face++) {
        for (uint32_t corner = net->starts[face]; corner < net->starts[face + 1]; corner++) {
            uint32_t a = layer->corners[corner], b = layer->corners[next_corner(net, face, corner)];
            uint32_t ends[2] = {a < b ? a : b, a < b ? b : a};
            size_t slot = hash_bytes(ends, sizeof ends) & mask;
            while (slots[slot] != NONE && memcmp(edges.list.items[slots[slot]].ends, ends, sizeof ends) != 0)
                slot = (slot + 1) & mask;
            if (slots[slot] == NONE) {
                slots[slot] = (uint32_t)edges.list.count;
                ARRAY_PUSH(edges.list, (Edge){{ends[0], ends[1]}});
            }
            Edge *edge = &edges.list.items[edges.of_corner[corner] = slots[slot]];
            edge->faces[edge->face_count++ > 0] = face;
            edge->sharp |= net->sharp[corner];
        }
    }
    free(slots);
    return edges;
}

static void edges_free(Edges *edges) {
    free(edges->list.items);
    free(edges->of_corner);
}

static double *value_of(const Layer *layer, size_t vertex) {
    return layer->values + vertex * layer->width;
}

static void add_share(const Layer *to, size_t target, const Layer *from, size_t source, double share) {
    for (int i = 0; i < to->width; i++)
        value_of(to, target)[i] += share * value_of(from, source)[i];
}

static bool is_sharp(const Edge *edge) {
    return edge->sharp || edge->face_count != 2;
}

static Star *find_stars(const Net *net, const Layer *layer, const Edges *edges) {
    Star *stars = memory_zeroed(layer->vertex_count, sizeof *stars);
    for (size_t corner = 0; corner < net->corner_count; corner++)
        stars[layer->corners[corner]].faces++;
    for (size_t i = 0; i < 2 * edges->list.count; i++) {
        const Edge *edge = &edges->list.items[i / 2];
        Star *star = &stars[edge->ends[i % 2]];
        star->edges++;
        star->sharp_edges += is_sharp(edge);
        star->on_boundary |= edge->face_count != 2;
    }
    return stars;
}

typedef enum { RULE_SMOOTH, RULE_CREASE, RULE_PINNED } VertexRule;

static VertexRule rule_of(const Layer *layer, const Star *star) {
    if (star->faces < 2 || star->sharp_edges > 2 || (star->on_boundary && layer->pins_boundary))
        return RULE_PINNED;
    return star->sharp_edges == 2 ? RULE_CREASE : RULE_SMOOTH;
}

// The finer layer's vertices are the old ones, then one for each face, then one for each edge.
static void place_vertices(const Net *net, const Layer *coarse, const Edges *edges, const Layer *fine) {
    const size_t first_face = coarse->vertex_count, first_edge = first_face + net->face_count;
    Star *stars = find_stars(net, coarse, edges);
    for (size_t vertex = 0; vertex < coarse->vertex_count; vertex++) {
        VertexRule rule = rule_of(coarse, &stars[vertex]);
        add_share(fine, vertex, coarse, vertex,
                  rule == RULE_SMOOTH   ? 1 - 2.0 / stars[vertex].edges
                  : rule == RULE_CREASE ? 0.75
                                        : 1);
    }
    for (size_t face = 0; face < net->face_count; face++) {
        const uint32_t *corners = coarse->corners + net->starts[face];
        const uint32_t size = net->starts[face + 1] - net->starts[face];
        for (uint32_t i = 0; i < size; i++)
            add_share(fine, first_face + face, coarse, corners[i], 1.0 / size);
        for (uint32_t i = 0; i < size; i++) {
            const Star *star = &stars[corners[i]];
            if (rule_of(coarse, star) == RULE_SMOOTH)
                add_share(fine, corners[i], fine, first_face + face, 1.0 / star->faces / star->edges);
        }
    }
    for (size_t i = 0; i < edges->list.count; i++) {
        const Edge *edge = &edges->list.items[i];
        for (int side = 0; side < 2; side++) {
            const uint32_t near = edge->ends[side], far = edge->ends[!side];
            add_share(fine, first_edge + i, coarse, near, is_sharp(edge) ? 0.5 : 0.25);
            if (!is_sharp(edge))
                add_share(fine, first_edge + i, fine, first_face + edge->faces[side], 0.25);
            VertexRule rule = rule_of(coarse, &stars[near]);
            if (rule == RULE_SMOOTH)
                add_share(fine, near, coarse, far, 1.0 / stars[near].edges / stars[near].edges);
            else if (rule == RULE_CREASE && is_sharp(edge))
                add_share(fine, near, coarse, far, 0.125);
        }
    }
    free(stars);
}

static void layer_free(Layer *layer) {
    free(layer->values);
    free(layer->corners);
}

// Each corner becomes a quad that starts at it.
static void refine_layer(const Net *net, Layer *layer) {
    Edges edges = find_edges(net, layer);
    const uint32_t first_face = (uint32_t)layer->vertex_count, first_edge = first_face + net->face_count;
    Layer fine = *layer;
    fine.vertex_count = first_edge + edges.list.count;
    fine.values = memory_zeroed(fine.vertex_count, fine.width * sizeof(double));
    fine.corners = memory_zeroed(net->corner_count, 4 * sizeof(uint32_t));
    place_vertices(net, layer, &edges, &fine);
    for (uint32_t face = 0; face < net->face_count; face++) {
        for (uint32_t corner = net->starts[face]; corner < net->starts[face + 1]; corner++) {
            fine.corners[4 * corner] = layer->corners[corner];
            fine.corners[4 * corner + 1] = first_edge + edges.of_corner[corner];
            fine.corners[4 * corner + 2] = first_face + face;
            fine.corners[4 * next_corner(net, face, corner) + 3] = first_edge + edges.of_corner[corner];
        }
    }
    edges_free(&edges);
    layer_free(layer);
    *layer = fine;
}

static void net_free(Net *net) {
    free(net->starts);
    free(net->sharp);
}

static void refine_net(Net *net) {
    Net fine = {net->corner_count, 4 * net->corner_count};
    fine.starts = memory_zeroed(fine.face_count + 1, sizeof *fine.starts);
    fine.sharp = memory_zeroed(fine.corner_count, sizeof *fine.sharp);
    for (uint32_t face = 0; face <= fine.face_count; face++)
        fine.starts[face] = 4 * face;
    for (size_t face = 0; face < net->face_count; face++)
        for (uint32_t corner = net->starts[face]; corner < net->starts[face + 1]; corner++)
            fine.sharp[4 * corner] = fine.sharp[4 * next_corner(net, face, corner) + 3] = net->sharp[corner];
    net_free(net);
    *net = fine;
}

static Vec3 position_of(const Layer *positions, size_t corner) {
    const double *value = value_of(positions, positions->corners[corner]);
    return (Vec3){value[0], value[1], value[2]};
}

static void mark_sharp_edges(Net *net, const Layer *positions, double sharp_degrees) {
    const double slack_degrees = 0.02; // so that rounding does not pick among edges at the very angle
    Vec3 *normals = memory_zeroed(net->face_count, sizeof *normals);
    for (size_t face = 0; face < net->face_count; face++) {
        const Vec3 first = position_of(positions, net->starts[face]);
        for (uint32_t corner = net->starts[face] + 2; corner < net->starts[face + 1]; corner++)
            normals[face] =
                vec3_add(normals[face], vec3_cross(vec3_sub(position_of(positions, corner - 1), first),
                                                   vec3_sub(position_of(positions, corner), first)));
    }
    const double least_cosine = scalar_cos(scalar_radians(scalar_min(sharp_degrees + slack_degrees, 180)));
    Edges edges = find_edges(net, positions);
    for (size_t corner = 0; corner < net->corner_count; corner++) {
        const uint32_t *faces = edges.list.items[edges.of_corner[corner]].faces;
        const Vec3 a = normals[faces[0]], b = normals[faces[1]];
        net->sharp[corner] = vec3_dot(a, b) < least_cosine * vec3_length(a) * vec3_length(b);
    }
    edges_free(&edges);
    free(normals);
}

typedef struct VertexKey {
    float numbers[3 + MOST_WIDTH]; // the position, and then the UV and the colour if there are any
} VertexKey;

static VertexKey key_of(const Mesh *cage, uint32_t vertex) {
    VertexKey key = {{0}};
    float *next = mempcpy(key.numbers, &cage->positions[vertex], sizeof(Float3));
    if (cage->uvs)
        next = mempcpy(next, &cage->uvs[vertex], sizeof(Float2));
    if (cage->colors)
        memcpy(next, &cage->colors[vertex], sizeof(Float3));
    for (size_t i = 0; i < COUNT_OF(key.numbers); i++)
        key.numbers[i] += 0.0F; // turns -0 into 0
    return key;
}

// Fills the layer with the keys' numbers from `skipped` on, merging vertices whose keys agree up to its last.
// Returns the layer's vertex for each of the cage's.
static uint32_t *weld(const Mesh *cage, int skipped, Layer *layer) {
    const size_t bytes = (skipped + layer->width) * sizeof(float);
    size_t mask;
    uint32_t *slots = empty_slots(cage->vertex_count, &mask);
    uint32_t *welded = memory_zeroed(cage->vertex_count, sizeof *welded);
    layer->values = memory_zeroed(cage->vertex_count, layer->width * sizeof(double));
    for (uint32_t vertex = 0; vertex < cage->vertex_count; vertex++) {
        const VertexKey key = key_of(cage, vertex);
        size_t slot = hash_bytes(&key, bytes) & mask;
        for (; slots[slot] != NONE; slot = (slot + 1) & mask) {
            const VertexKey other = key_of(cage, slots[slot]);
            if (memcmp(&key, &other, bytes) == 0)
                break;
        }
        if (slots[slot] == NONE) {
            slots[slot] = vertex;
            welded[vertex] = (uint32_t)layer->vertex_count++;
            for (int i = 0; i < layer->width; i++)
                value_of(layer, welded[vertex])[i] = key.numbers[skipped + i];
        }
        welded[vertex] = welded[slots[slot]];
    }
    free(slots);
    return welded;
}

// Leaves out edges of no length, and the faces that vanish with them.
static Net read_cage(const Mesh *cage, const Faces *faces, size_t corner_count, Layer *positions,
                     Layer *attributes) {
    const size_t face_count = faces->sizes.count ? faces->sizes.count : cage->triangle_count;
    const uint32_t *corners = faces->sizes.count ? faces->corners.items : (const uint32_t *)cage->triangles;
    uint32_t *position_at = weld(cage, 0, positions), *attribute_at = weld(cage, 3, attributes);
    positions->corners = memory_zeroed(corner_count, sizeof(uint32_t));
    attributes->corners = memory_zeroed(corner_count, sizeof(uint32_t));
    Net net = {.starts = memory_zeroed(face_count + 1, sizeof(uint32_t)),
               .sharp = memory_zeroed(corner_count, sizeof(bool))};
    for (size_t face = 0; face < face_count; face++) {
        const uint32_t size = faces->sizes.count ? faces->sizes.items[face] : 3;
        size_t end = net.corner_count;
        for (uint32_t i = 0; i < size; i++) {
            positions->corners[end] = position_at[corners[i]];
            attributes->corners[end] = attribute_at[corners[i]];
            end += position_at[corners[i]] != position_at[corners[(i + 1) % size]];
        }
        if (end >= net.corner_count + 3)
            net.starts[++net.face_count] = (uint32_t)(net.corner_count = end);
        corners += size;
    }
    free(position_at);
    free(attribute_at);
    return net;
}

static Mesh write_mesh(const Mesh *cage, const Net *net, const Layer *positions, const Layer *attributes) {
    const Layer *vertices = attributes->width ? attributes : positions;
    Mesh mesh = mesh_with_room(vertices->vertex_count, 2 * net->face_count,
                               (cage->uvs ? MESH_UVS : 0) | (cage->colors ? MESH_COLORS : 0));
    mesh.vertex_count = vertices->vertex_count;
    for (size_t vertex = 0; vertex < mesh.vertex_count; vertex++) {
        const double *value = value_of(vertices, vertex), *color = value + (cage->uvs ? 2 : 0);
        if (mesh.uvs)
            mesh.uvs[vertex] = (Float2){(float)value[0], (float)value[1]};
        if (mesh.colors)
            mesh.colors[vertex] = vec3_to_float(vec3_max((Vec3){color[0], color[1], color[2]}, vec3_all(0)));
    }
    for (size_t corner = 0; corner < net->corner_count; corner++)
        mesh.positions[vertices->corners[corner]] = vec3_to_float(position_of(positions, corner));
    // Cutting from the old vertex to the face's middle keeps the cage's symmetries.
    for (size_t face = 0; face < net->face_count; face++) {
        const uint32_t *quad = vertices->corners + 4 * face;
        mesh_add_quad(&mesh, quad[0], quad[1], quad[2], quad[3]);
    }
    return mesh;
}

bool subdivide_mesh(const Mesh *cage, const Faces *faces, int levels, double sharp_degrees, Mesh *result,
                    Error *error) {
    const size_t corner_count = faces->sizes.count ? faces->corners.count : 3 * cage->triangle_count;
    int most_levels = 0;
    while (most_levels < levels && corner_count << 2 * most_levels <= SUBDIVIDE_MAX_QUADS)
        most_levels++;
    if (levels > most_levels)
        return error_input(error,
                           "this would make %zu quads, past the limit of %d; use at most %d for this mesh",
                           corner_count << 2 * (levels - 1), SUBDIVIDE_MAX_QUADS, most_levels);
    Layer positions = {.width = 3};
    Layer attributes = {.width = (cage->uvs ? 2 : 0) + (cage->colors ? 3 : 0), .pins_boundary = true};
    Net net = read_cage(cage, faces, corner_count, &positions, &attributes);
    if (sharp_degrees < 180)
        mark_sharp_edges(&net, &positions, sharp_degrees);
    for (int level = 0; level < levels; level++) {
        refine_layer(&net, &positions);
        if (attributes.width)
            refine_layer(&net, &attributes);
        refine_net(&net);
    }
    *result = write_mesh(cage, &net, &positions, &attributes);
    net_free(&net);
    layer_free(&positions);
    layer_free(&attributes);
    return true;
}
