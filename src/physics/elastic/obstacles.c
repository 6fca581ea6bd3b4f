// Each point asks the colliders near it for their nearest tangent planes. Where the planes of an edge's or a
// triangle's corners lean towards each other, something sticks up between them, such as a table's rim or
// corner. It lies about where the planes meet, and that place gets a contact of its own.
#include "physics/elastic/obstacles.h"

#include "physics/frame.h"

enum { PLANES_PER_POINT = 3, POINTS_PER_GROUP = 32, PER_TASK = 1024, REFINEMENTS = 3 };

typedef struct Plane {
    const Collider *collider; // NULL if unused
    Float3 normal;
    float distance;
    float margin; // how much nearer it may come in this tick
} Plane;

typedef struct Search {
    const Elastic *elastic;
    const Tick *tick;
    Plane (*planes)[PLANES_PER_POINT]; // of each point, nearest first
    ContactList *lists;
} Search;

// The weighted mean of up to three points.
typedef struct Site {
    int count;
    uint32_t points[3];
    double weights[3];
} Site;

static Vec3 site_position(const Elastic *elastic, const Site *site) {
    Vec3 position = {0};
    for (int k = 0; k < site->count; k++)
        position = vec3_add_scaled(position, elastic->positions[site->points[k]], site->weights[k]);
    return position;
}

// A bounce that would be over within a tick or two is no bounce: this is what lets things come to rest.
static float rebound_of(const Search *search, uint32_t point, const Collider *collider,
                        const Contact *contact) {
    const Elastic *elastic = search->elastic;
    const double step = search->tick->step;
    const double closing = quad_dot(contact->normal, contact->motion - elastic->travels[point]);
    const double rebound = contact_restitution(elastic->restitution, collider->restitution) * closing;
    return rebound > 2 * ELASTIC_GRAVITY * step * step ? (float)rebound : 0;
}

// `touch` gives the normal and the velocity.
static void add_contact(const Search *search, const Site *site, const Collider *collider, const Touch *touch,
                        double distance, ContactList *list) {
    const Elastic *elastic = search->elastic;
    Contact contact = {.normal = quad_of(touch->normal),
                       .motion = quad_of(vec3_scale(touch->velocity, search->tick->step)),
                       .count = site->count,
                       .gap = (float)(distance - elastic->skin.clearance),
                       .friction = (float)contact_friction(elastic->friction, collider->friction)};
    for (int k = 0; k < site->count; k++) {
        contact.slots[k] = &elastic->moves[site->points[k]];
        contact.weights[k] = (float)site->weights[k];
    }
    Movable *body = collider->frame.movable;
    if (body && body->inverse_mass > 0) {
        const Vec3 center = vec3_add_scaled(body->center, body->velocity, -body->step);
        contact.movable = body;
        contact.arm = vec3_to_float(vec3_sub(site_position(elastic, site), center));
    } else if (site->count == 1 && elastic->restitution > 0) {
        contact.rebound = rebound_of(search, site->points[0], collider, &contact);
    }
    // Cloth that starts through a solid would otherwise be drawn like a catapult.
    contact.gentle = distance < -elastic->skin.clearance && !elastic->skin.solid && !contact.movable;
    contact_add(list, contact, search->tick->step);
}

static void keep_plane(Plane *planes, Plane plane) {
    for (int k = 0; k < PLANES_PER_POINT && plane.collider; k++) {
        if (!planes[k].collider || plane.distance < planes[k].distance) {
            const Plane farther = planes[k];
            planes[k] = plane;
            plane = farther;
        }
    }
}

// A fast or deforming mesh may be met somewhere else than at its nearest point.
static void sweep_mesh(const Search *search, const Site *site, const Collider *collider, const Touch *nearest,
                       ContactList *list) {
    const Elastic *elastic = search->elastic;
    const Vec3 from = elastic->positions[site->points[0]],
               travel = quad_vec3(elastic->travels[site->points[0]]);
    const double radius = elastic->skin.clearance / 2;
    if (!collider->frame.moves && !collider->shell->earlier && vec3_length(travel) < radius)
        return;
    Touch touch;
    if (!collider_sweep(collider, &(Sweep){from, vec3_add(from, travel), 0, 1, radius}, &touch) ||
        (nearest && vec3_dot(touch.normal, nearest->normal) > 0.99))
        return;
    const Vec3 earlier = vec3_add_scaled(touch.point, touch.velocity, -touch.share * search->tick->step);
    add_contact(search, site, collider, &touch, vec3_dot(touch.normal, vec3_sub(from, earlier)), list);
}

static void meet_point(const Search *search, uint32_t point, const Collider *collider, double haste,
                       ContactList *list) {
    const Elastic *elastic = search->elastic;
    if (elastic->skin.ignored[point] == collider->node || elastic->skin.ignored[point] == SKIN_IGNORES_ALL)
        return;
    const Site site = {1, {point}, {1}};
    const Vec3 position = elastic->positions[point];
    const double span = elastic->skin.spans[point] * elastic->moduli.lengthening;
    double margin = haste + 0.25 * span;
    if (collider->frame.moves) {
        const Vec3 local = frame_local_point(&collider->frame.before, position);
        margin += vec3_distance(position, affine_point(&collider->frame.after, local));
    }
    Touch touch;
    const bool near =
        collider_nearest(collider, position, 0, elastic->skin.clearance + margin + span, &touch);
    if (collider->kind == COLLIDER_MESH)
        sweep_mesh(search, &site, collider, near ? &touch : NULL, list);
    if (!near)
        return;
    margin = scalar_max(margin, haste + vec3_length(touch.velocity) * search->tick->step);
    if (touch.distance < elastic->skin.clearance + margin)
        add_contact(search, &site, collider, &touch, touch.distance, list);
    if (collider->kind != COLLIDER_PLANE)
        keep_plane(search->planes[point],
                   (Plane){collider, vec3_to_float(touch.normal), (float)touch.distance, (float)margin});
}

static void add_host(const Prop *host, ColliderList *near) {
    const size_t count = near->count;
    for (const Collider *piece = host->pieces; piece < host->pieces + host->piece_count; piece++) {
        bool listed = false;
        for (size_t i = 0; i < count; i++)
            listed |= near->items[i]->node == piece->node;
        if (!listed && !bounds_is_empty(piece->bounds))
            ARRAY_PUSH(*near, piece);
    }
}

static size_t end_of(size_t first, size_t size, size_t count) {
    return first + size < count ? first + size : count;
}

static void points_task(void *context, size_t task, int worker) {
    (void)worker;
    const Search *search = context;
    const Elastic *elastic = search->elastic;
    const size_t start = elastic->skin.first + task * PER_TASK,
                 stop = end_of(start, PER_TASK, elastic_total(elastic));
    ContactList list = search->lists[task];
    ColliderList near = {0};
    for (size_t first = start; first < stop; first += POINTS_PER_GROUP) {
        const size_t end = end_of(first, POINTS_PER_GROUP, stop);
        Bounds box = bounds_empty();
        double fastest = 0, span = 0; // a point may be dragged along by its neighbours
        for (size_t i = first; i < end; i++) {
            box = bounds_include(box, elastic->positions[i]);
            fastest = scalar_max(fastest, quad_dot(elastic->travels[i], elastic->travels[i]));
            span = scalar_max(span, elastic->skin.spans[i] * elastic->moduli.lengthening);
        }
        const double haste = 1.5 * sqrt(fastest);
        colliders_near(search->tick->colliders, box_widen(box, elastic->skin.clearance + haste + 1.25 * span),
                       &near);
        if (elastic->host)
            add_host(elastic->host, &near);
        for (size_t i = first; i < end; i++)
            for (size_t c = 0; c < near.count; c++)
                meet_point(search, (uint32_t)i, near.items[c], haste, &list);
    }
    free((void *)near.items);
    search->lists[task] = list;
}

static const Plane *plane_of(const Search *search, uint32_t point, const Collider *collider) {
    for (int k = 0; k < PLANES_PER_POINT; k++)
        if (search->planes[point][k].collider == collider)
            return &search->planes[point][k];
    return NULL;
}

// Whether a place at this distance is in danger, and much more so than the corners are.
static bool sticks_up(const Search *search, double distance, double of_corners, double margin) {
    const double clearance = search->elastic->skin.clearance;
    return distance < clearance + margin && distance < scalar_max(of_corners, clearance) - 0.3 * clearance;
}

static void meet_edge(const Search *search, const Edge *edge, const Plane *const planes[2],
                      ContactList *list) {
    const Elastic *elastic = search->elastic;
    const Vec3 span = vec3_sub(elastic->positions[edge->ends[1]], elastic->positions[edge->ends[0]]);
    // The distance along the edge is above two lines, each given by its value at the start and its slope.
    double slopes[2], starts[2];
    for (int k = 0; k < 2; k++) {
        slopes[k] = vec3_dot(vec3_from_float(planes[k]->normal), span);
        starts[k] = planes[k]->distance - k * slopes[k];
    }
    if (!(slopes[0] < 0 && slopes[1] > 0))
        return;
    const double of_ends = scalar_min(planes[0]->distance, planes[1]->distance), length = vec3_length(span);
    Site site = {2, {edge->ends[0], edge->ends[1]}};
    Touch touch;
    for (int round = 0; round < REFINEMENTS; round++) {
        const double share = scalar_clamp((starts[0] - starts[1]) / (slopes[1] - slopes[0]), 0, 1);
        site.weights[0] = 1 - share, site.weights[1] = share;
        if (!sticks_up(search, starts[0] + slopes[0] * share, of_ends, planes[0]->margin) ||
            !collider_nearest(planes[0]->collider, site_position(elastic, &site), 0, of_ends + length,
                              &touch))
            return;
        const double slope = vec3_dot(touch.normal, span);
        if (fabs(slope) < 0.05 * length)
            break;
        slopes[slope > 0] = slope;
        starts[slope > 0] = touch.distance - slope * share;
    }
    const Vec3 across =
        vec3_add_scaled(touch.normal, span, -vec3_dot(touch.normal, span) / (length * length));
    if (vec3_length(across) < 0.3) // it runs through a sheet, and no way out is known
        return;
    touch.normal = vec3_normalize(across);
    add_contact(search, &site, planes[0]->collider, &touch, touch.distance * vec3_length(across), list);
}

static void meet_triangle(const Search *search, const Triangle *triangle, const Plane *const planes[3],
                          ContactList *list) {
    const Elastic *elastic = search->elastic;
    Site site = {3, {triangle->corners[0], triangle->corners[1], triangle->corners[2]}};
    Vec3 corners[3], heights[3]; // of the three corners above each plane
    for (int k = 0; k < 3; k++)
        corners[k] = elastic->positions[site.points[k]];
    double of_corners = INFINITY;
    for (int k = 0; k < 3; k++) {
        const Vec3 normal = vec3_from_float(planes[k]->normal);
        const Vec3 along = {vec3_dot(normal, corners[0]), vec3_dot(normal, corners[1]),
                            vec3_dot(normal, corners[2])};
        heights[k] = vec3_add(along, vec3_all(planes[k]->distance - vec3_axis(along, k)));
        of_corners = scalar_min(of_corners, planes[k]->distance);
    }
    Vec3 weights = vec3_cross(vec3_sub(heights[1], heights[0]), vec3_sub(heights[2], heights[0]));
    weights = vec3_scale(weights, 1 / (weights.x + weights.y + weights.z));
    if (!(weights.x > 0 && weights.y > 0 && weights.z > 0) ||
        !sticks_up(search, vec3_dot(weights, heights[0]), of_corners, planes[0]->margin))
        return;
    site.weights[0] = weights.x, site.weights[1] = weights.y, site.weights[2] = weights.z;
    const double reach = of_corners + elastic->skin.spans[site.points[0]];
    Touch touch;
    for (int round = 0; round < 2; round++) {
        if (!collider_nearest(planes[0]->collider, site_position(elastic, &site), 0, reach, &touch))
            return;
        triangle_nearest(corners, touch.point, site.weights);
    }
    const Vec3 face =
        vec3_normalize(vec3_cross(vec3_sub(corners[1], corners[0]), vec3_sub(corners[2], corners[0])));
    const double facing = vec3_dot(face, touch.normal);
    if (fabs(facing) < 0.5 || site.weights[0] * site.weights[1] * site.weights[2] == 0) // an edge's business
        return;
    touch.normal = vec3_scale(face, copysign(1, facing));
    const double distance = vec3_dot(touch.normal, vec3_sub(site_position(elastic, &site), touch.point));
    if (sticks_up(search, distance, of_corners, planes[0]->margin))
        add_contact(search, &site, planes[0]->collider, &touch, distance, list);
}

// Takes the edges, and then the triangles.
static void between_task(void *context, size_t task, int worker) {
    (void)worker;
    const Search *search = context;
    const Skin *skin = &search->elastic->skin;
    const size_t first = task * PER_TASK,
                 end = end_of(first, PER_TASK, skin->edges.count + skin->triangles.count);
    ContactList list = search->lists[task];
    for (size_t i = first; i < end; i++) {
        const bool is_edge = i < skin->edges.count;
        const Triangle *triangle = is_edge ? NULL : &skin->triangles.items[i - skin->edges.count];
        const uint32_t *points = is_edge ? skin->edges.items[i].ends : triangle->corners;
        for (int k = 0; k < PLANES_PER_POINT && search->planes[points[0]][k].collider; k++) {
            const Plane *planes[3] = {&search->planes[points[0]][k]};
            planes[1] = plane_of(search, points[1], planes[0]->collider);
            planes[2] = is_edge ? NULL : plane_of(search, points[2], planes[0]->collider);
            if (is_edge && planes[1])
                meet_edge(search, &skin->edges.items[i], planes, &list);
            else if (planes[1] && planes[2])
                meet_triangle(search, triangle, planes, &list);
        }
    }
    search->lists[task] = list;
}

void obstacles_find(Elastic *elastic, const Tick *tick) {
    elastic->obstacles.used = 0;
    if (tick->colliders->count == 0 && !elastic->host)
        return;
    const Skin *skin = &elastic->skin;
    const size_t total = elastic_total(elastic);
    const size_t point_tasks = (total - skin->first + PER_TASK - 1) / PER_TASK;
    const size_t other_tasks = (skin->edges.count + skin->triangles.count + PER_TASK - 1) / PER_TASK;
    Search search = {elastic, tick, memory_zeroed(total, sizeof *search.planes)};
    // The points' own contacts are solved last, so that none of them ends inside anything.
    ContactList *lists = contacts_extend(&elastic->obstacles, other_tasks + point_tasks);
    search.lists = lists + other_tasks;
    pool_for(tick->pool, point_tasks, points_task, &search);
    search.lists = lists;
    pool_for(tick->pool, other_tasks, between_task, &search);
    free(search.planes);
}
