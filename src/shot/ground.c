#include "shot/ground.h"

#include "accel/walk.h"
#include "anim/water/sea.h"
#include "math/random.h"
#include "math/running_sums.h"
#include "physics/collider.h"

// A point of a triangle.
typedef struct Site {
    uint32_t piece, triangle;
    double weights[3];
    double dice;
    Vec3 rest; // in the world at time 0
    int next;  // in the same cell
} Site;

// The places of one repeat's copies, found in turn.
typedef struct Sown {
    Random random;
    ARRAY(Site) sites;
    Table cells; // to the last site in each
} Sown;

void ground_free(Ground *ground) {
    for (size_t i = 0; i < ground->pieces.count; i++) {
        mesh_free(&ground->pieces.items[i].mesh);
        mesh_free(&ground->pieces.items[i].rest);
        box_tree_free(&ground->pieces.items[i].tree);
    }
    for (size_t i = 0; i < ground->sowings.count; i++) {
        free(ground->sowings.items[i].sites.items);
        table_free(&ground->sowings.items[i].cells);
    }
    free(ground->pieces.items);
    free(ground->sowings.items);
    free(ground->areas);
    free(ground->sea);
    table_free(&ground->sowing_places);
}

static GroundPoint point_on(const Mesh *mesh, const Affine *place, size_t triangle, const double weights[3]) {
    Vec3 position = vec3_all(0), normal = mesh->normals ? position : mesh_face_vector(mesh, triangle);
    for (int i = 0; i < 3; i++) {
        position = vec3_add_scaled(position, mesh_corner(mesh, triangle, i), weights[i]);
        if (mesh->normals)
            normal = vec3_add_scaled(
                normal, vec3_from_float(mesh->normals[mesh->triangles[triangle].corners[i]]), weights[i]);
    }
    normal = affine_normal(place, normal);
    return (GroundPoint){affine_point(place, position), vec3_length(normal) > 0 ? normal : (Vec3){0, 1, 0}};
}

// Straight above or below a point of the water's own space.
static bool on_sea(const Ground *ground, Vec3 place, GroundPoint *point) {
    const Affine *world_from_sea = &ground->pieces.items[0].world_from_piece;
    SeaProbe probe;
    if (!sea_probe(ground->sea, (Vec3){place.x, 0, place.z}, &probe))
        return false;
    *point = (GroundPoint){affine_point(world_from_sea, (Vec3){place.x, probe.height, place.z}),
                           affine_normal(world_from_sea, probe.normal)};
    return true;
}

static bool float_on_sea(const Ground *ground, Vec3 from, GroundPoint *point) {
    Affine sea_from_world;
    return affine_invert(&ground->pieces.items[0].world_from_piece, &sea_from_world) &&
           on_sea(ground, affine_point(&sea_from_world, from), point);
}

// False if there is nothing of the piece to meet.
static bool prepare(GroundPiece *piece, Affine *piece_from_world) {
    if (!piece->mesh.triangle_count || !affine_invert(&piece->world_from_piece, piece_from_world))
        return false;
    if (!piece->has_tree) {
        box_tree_of_mesh(&piece->tree, &piece->mesh, NULL);
        piece->has_tree = true;
    }
    return true;
}

// Where the line meets the triangle, which is widened by a hair so that none slips between two. Or NaN.
static double cross_triangle(const Mesh *mesh, size_t triangle, const Line *line, double weights[3]) {
    const Vec3 normal = mesh_face_vector(mesh, triangle);
    const double facing = vec3_dot(normal, line->direction);
    for (int i = 0; i < 3; i++) {
        const Vec3 a = vec3_sub(mesh_corner(mesh, triangle, (i + 1) % 3), line->origin);
        const Vec3 b = vec3_sub(mesh_corner(mesh, triangle, (i + 2) % 3), line->origin);
        weights[i] = vec3_dot(vec3_cross(a, b), line->direction) / facing;
        if (!(weights[i] >= -1e-9 && weights[i] <= 2))
            return NAN;
    }
    return vec3_dot(normal, vec3_sub(mesh_corner(mesh, triangle, 0), line->origin)) / facing;
}

bool ground_drop(Ground *ground, Vec3 from, Vec3 direction, double reach, GroundPoint *point) {
    if (ground->sea)
        return float_on_sea(ground, from, point);
    double first = INFINITY;
    for (size_t i = 0; i < ground->pieces.count; i++) {
        GroundPiece *piece = &ground->pieces.items[i];
        Affine piece_from_world;
        if (!prepare(piece, &piece_from_world))
            continue;
        const Line line = {affine_point(&piece_from_world, from),
                           affine_vector(&piece_from_world, direction)};
        Walk walk;
        walk_start(&walk, &piece->tree.bvh, line.origin, line.direction);
        for (BvhRef leaf; (leaf = walk_next(&walk, -reach, first)) != BVH_END;) {
            double weights[3] = {0};
            const double t = cross_triangle(&piece->mesh, walk_item(leaf), &line, weights);
            if (t >= -reach && t < first) {
                first = t;
                *point = point_on(&piece->mesh, &piece->world_from_piece, walk_item(leaf), weights);
            }
        }
    }
    if (first < INFINITY && vec3_dot(point->normal, direction) > 0)
        point->normal = vec3_scale(point->normal, -1);
    return first < INFINITY;
}

bool ground_nearest(Ground *ground, Vec3 from, GroundPoint *point) {
    if (ground->sea)
        return float_on_sea(ground, from, point);
    double least = INFINITY;
    for (size_t i = 0; i < ground->pieces.count; i++) {
        GroundPiece *piece = &ground->pieces.items[i];
        Affine piece_from_world;
        if (!prepare(piece, &piece_from_world))
            continue;
        // The tree is in the piece's space, where a ball of the world may be squashed.
        const Vec3 center = affine_point(&piece_from_world, from);
        const double stretch = vec3_length(bounds_size(affine_sphere_bounds(&piece_from_world, 0.5)));
        BoxSearch search;
        box_search_start(&search, &piece->tree, bounds_around(center, vec3_all(8 * PARAM_LARGEST)));
        box_search_focus(&search, center, scalar_min(least * stretch, 8 * PARAM_LARGEST));
        for (uint32_t triangle; box_search_next(&search, &triangle);) {
            Vec3 corners[3];
            double weights[3] = {0};
            for (int k = 0; k < 3; k++)
                corners[k] = affine_point(&piece->world_from_piece, mesh_corner(&piece->mesh, triangle, k));
            const double distance = vec3_distance(from, triangle_nearest(corners, from, weights));
            if (distance < least) {
                least = distance;
                *point = point_on(&piece->mesh, &piece->world_from_piece, triangle, weights);
                box_search_focus(&search, center, least * stretch);
            }
        }
    }
    return least < INFINITY;
}

static void sum_areas(Ground *ground) {
    for (size_t i = 0; i < ground->pieces.count; i++)
        ground->triangle_count += ground->pieces.items[i].rest.triangle_count;
    double *area = ground->areas = memory_zeroed(ground->triangle_count + 1, sizeof(double)), total = 0;
    for (size_t i = 0; i < ground->pieces.count; i++) {
        const GroundPiece *piece = &ground->pieces.items[i];
        for (size_t k = 0; k < piece->rest.triangle_count; k++) {
            Vec3 edges[2];
            for (int e = 0; e < 2; e++)
                edges[e] =
                    affine_vector(&piece->rest_from_piece, vec3_sub(mesh_corner(&piece->rest, k, e + 1),
                                                                    mesh_corner(&piece->rest, k, 0)));
            *area++ = total += vec3_length(vec3_cross(edges[0], edges[1]));
        }
    }
    *area = total;
}

static Site pick_site(const Ground *ground, Random *random) {
    size_t triangle = running_sums_pick(ground->areas, ground->triangle_count, random_unit(random));
    uint32_t piece = 0;
    while (triangle >= ground->pieces.items[piece].rest.triangle_count)
        triangle -= ground->pieces.items[piece++].rest.triangle_count;
    const double along = sqrt(random_unit(random)), across = random_unit(random);
    return (Site){
        piece, (uint32_t)triangle, {1 - along, along * across, along * (1 - across)}, random_unit(random)};
}

// Cells are twice the spacing wide, so all that is too near lies in 8 of them.
static void cell_of(Vec3 point, double spacing, double cell[3]) {
    for (int axis = 0; axis < 3; axis++)
        cell[axis] = floor(vec3_axis(point, axis) / (2 * spacing)) + 0.0;
}

static bool has_room(const Sown *sown, Vec3 point, double spacing) {
    for (int corner = 0; spacing > 0 && corner < 8; corner++) {
        double cell[3];
        cell_of(bounds_corner(bounds_around(point, vec3_all(spacing)), corner), spacing, cell);
        for (int i = table_get(&sown->cells, cell, sizeof cell); i >= 0; i = sown->sites.items[i].next)
            if (vec3_distance(sown->sites.items[i].rest, point) < spacing)
                return false;
    }
    return true;
}

static bool sow_one(const Ground *ground, const Sowing *sowing, Sown *sown) {
    enum { MOST_TRIES = 5000 };
    for (int i = 0; i < MOST_TRIES && ground->areas[ground->triangle_count] > 0; i++) {
        Site site = pick_site(ground, &sown->random);
        const GroundPiece *piece = &ground->pieces.items[site.piece];
        const GroundPoint point =
            point_on(&piece->rest, &piece->rest_from_piece, site.triangle, site.weights);
        const double slope = scalar_degrees(scalar_acos(point.normal.y)), rounding = 1e-6;
        if (slope < sowing->slopes.x - rounding || slope > sowing->slopes.y + rounding ||
            point.position.y < sowing->heights.x || point.position.y > sowing->heights.y ||
            !has_room(sown, point.position, sowing->spacing))
            continue;
        site.rest = point.position;
        if (sowing->spacing > 0) {
            double cell[3];
            cell_of(site.rest, sowing->spacing, cell);
            int *last = table_slot(&sown->cells, cell, sizeof cell);
            site.next = *last;
            *last = (int)sown->sites.count;
        }
        ARRAY_PUSH(sown->sites, site);
        return true;
    }
    return false;
}

// The copies of a repeat share one, as long as they agree on how they are sown.
static Sown *find_sown(Ground *ground, const Sowing *sowing, uint64_t identity) {
    const double key[] = {sowing->spacing,   sowing->slopes.x, sowing->slopes.y, sowing->heights.x,
                          sowing->heights.y, sowing->seed,     (double)identity};
    int *place = table_slot(&ground->sowing_places, key, sizeof key);
    if (*place == TABLE_ABSENT) {
        *place = (int)ground->sowings.count;
        ARRAY_PUSH(ground->sowings, (Sown){{hash_combine(identity, (uint64_t)sowing->seed)}});
    }
    return &ground->sowings.items[*place];
}

bool ground_site(Ground *ground, const Sowing *sowing, uint64_t identity, int copy, GroundPoint *point,
                 double *dice, Complaint *complaint) {
    enum { MOST_SOWINGS = 1000 };
    for (size_t i = 0; !ground->areas && i < ground->pieces.count; i++)
        if (ground->pieces.items[i].endless)
            return param_complain(complaint, "",
                                  "the surface is endless; scatter over a \"quad\", or give random positions "
                                  "and \"ride\" on it");
    if (!ground->areas)
        sum_areas(ground);
    Sown *sown = find_sown(ground, sowing, identity);
    if (ground->sowings.count > MOST_SOWINGS && copy > 0 && !sown->sites.count)
        return param_complain(complaint, "",
                              "all the copies are scattered together; leave their index out of it");
    while (sown->sites.count <= (size_t)copy)
        if (!sow_one(ground, sowing, sown))
            return param_complain(
                complaint, "",
                "the surface has room for only %zu copies; lower \"repeat\" or \"spacing\", or "
                "widen \"slopes\" or \"heights\"",
                sown->sites.count);
    const Site *site = &sown->sites.items[copy];
    const GroundPiece *piece = &ground->pieces.items[site->piece];
    if (piece->mesh.triangle_count != piece->rest.triangle_count)
        return param_complain(complaint, "",
                              "the surface's mesh is made anew, so nothing can keep its place on it; animate "
                              "its scale or deformers, or \"ride\" on it");
    *point = point_on(&piece->mesh, &piece->world_from_piece, site->triangle, site->weights);
    if (ground->sea)
        float_on_sea(ground, point->position, point);
    *dice = site->dice;
    return true;
}
