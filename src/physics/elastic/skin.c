#include "physics/elastic/skin.h"

#include "physics/elastic/elastic.h"

#include <string.h>

ISA_DECLARE(ClusterFill, clusters_fill);
ISA_DECLARE(PairFind, pairs_find);

enum { CLUSTERS_PER_TASK = 64 };

typedef struct HalfEdge {
    uint64_t key;
    uint32_t corner; // three for each triangle
} HalfEdge;

static int compare_half_edges(const void *a, const void *b) {
    const HalfEdge *first = a, *second = b;
    if (first->key != second->key)
        return first->key < second->key ? -1 : 1;
    return (first->corner > second->corner) - (first->corner < second->corner);
}

Wings *skin_add_edges(Skin *skin) {
    const size_t count = 3 * skin->triangles.count;
    HalfEdge *halves = memory_zeroed(count, sizeof *halves);
    for (size_t i = 0; i < count; i++) {
        const uint64_t a = skin->triangles.items[i / 3].corners[i % 3];
        const uint64_t b = skin->triangles.items[i / 3].corners[(i + 1) % 3];
        halves[i] = (HalfEdge){a < b ? a << 32 | b : b << 32 | a, (uint32_t)i};
    }
    qsort(halves, count, sizeof *halves, compare_half_edges);
    Wings *wings = memory_zeroed(count, sizeof *wings);
    for (size_t i = 0; i < count; i++) {
        const uint32_t *corners = skin->triangles.items[halves[i].corner / 3].corners, k = halves[i].corner;
        if (i > 0 && halves[i].key == halves[i - 1].key) {
            wings[skin->edges.count - 1].tips[1] = corners[(k + 2) % 3];
            continue;
        }
        wings[skin->edges.count] =
            (Wings){{corners[k % 3], corners[(k + 1) % 3]}, {corners[(k + 2) % 3], NO_TIP}};
        ARRAY_PUSH(skin->edges, (Edge){{corners[k % 3], corners[(k + 1) % 3]}});
    }
    free(halves);
    return wings;
}

typedef struct Member {
    Vec3 center;
    double key;
    uint32_t number, points[3];
} Member;

static int compare_members(const void *a, const void *b) {
    const Member *first = a, *second = b;
    if (first->key != second->key)
        return first->key < second->key ? -1 : 1;
    return (first->number > second->number) - (first->number < second->number);
}

// Halves them across their longest side until each part is one cluster, and never within a box of the tree.
static void bisect(Member *members, size_t count) {
    if (count <= BATCH)
        return;
    Bounds bounds = bounds_empty();
    for (size_t i = 0; i < count; i++)
        bounds = bounds_include(bounds, members[i].center);
    const Vec3 size = bounds_size(bounds);
    const int axis = size.x == vec3_largest(size) ? 0 : size.y == vec3_largest(size) ? 1 : 2;
    for (size_t i = 0; i < count; i++)
        members[i].key = vec3_axis(members[i].center, axis);
    qsort(members, count, sizeof *members, compare_members);
    size_t unit = BATCH;
    while (unit * BATCH < count)
        unit *= BATCH;
    const size_t half = (count + unit - 1) / unit / 2 * unit;
    bisect(members, half);
    bisect(members + half, count - half);
}

static size_t sixteenths(size_t count) {
    return (count + BATCH - 1) / BATCH;
}

static void plant_tree(Clusters *clusters) {
    for (size_t count = sixteenths(clusters->count);; count = sixteenths(count), clusters->top++) {
        Boxes *level = clusters->levels[clusters->top] = memory_aligned_zeroed(count, sizeof(Boxes));
        for (size_t i = 0; i < count * BATCH; i++) {
            for (int axis = 0; axis < 3; axis++) {
                level[i / BATCH].low[axis].values[i % BATCH] = INFINITY;
                level[i / BATCH].high[axis].values[i % BATCH] = -INFINITY;
            }
        }
        if (count <= 1)
            return;
    }
}

static void group(Skin *skin, int corners, size_t count, const Vec3 *positions) {
    Member *members = memory_zeroed(count, sizeof *members);
    for (size_t i = 0; i < count; i++) {
        members[i].number = (uint32_t)i;
        for (int k = 0; k < corners; k++) {
            members[i].points[k] = corners == 1   ? (uint32_t)(skin->first + i)
                                   : corners == 2 ? skin->edges.items[i].ends[k]
                                                  : skin->triangles.items[i].corners[k];
            const Vec3 offset = vec3_sub(positions[members[i].points[k]], positions[0]);
            members[i].center = vec3_add_scaled(members[i].center, offset, 1.0 / corners);
        }
    }
    bisect(members, count);
    Clusters *clusters = &skin->clusters[corners - 1];
    clusters->count = sixteenths(count);
    clusters->items = memory_aligned_zeroed(clusters->count, sizeof(Cluster));
    for (size_t c = 0; c < clusters->count; c++) {
        Cluster *cluster = &clusters->items[c];
        cluster->count = count - c * BATCH < BATCH ? (int)(count - c * BATCH) : BATCH;
        for (int slot = 0; slot < BATCH; slot++) {
            const Member *member = &members[c * BATCH + (slot < cluster->count ? slot : 0)];
            for (int k = 0; k < 3; k++) {
                cluster->points[k].points[slot] = (int32_t)member->points[k];
                cluster->rest_center[k].values[slot] = (float)vec3_axis(member->center, k);
            }
        }
    }
    plant_tree(clusters);
    free(members);
}

void skin_complete(Skin *skin, const Vec3 *positions, size_t total, Isa isa) {
    static ClusterFill *const FILLS[] = ISA_VERSIONS(clusters_fill);
    static PairFind *const FINDS[] = ISA_VERSIONS(pairs_find);
    skin->fill = FILLS[isa];
    skin->find = FINDS[isa];
    skin->spans = memory_zeroed(total, sizeof *skin->spans);
    skin->ignored = memory_zeroed(total, sizeof *skin->ignored);
    skin->snagged = memory_zeroed(total, sizeof *skin->snagged);
    skin->places = memory_aligned_zeroed(total, sizeof *skin->places);
    for (size_t i = 0; i < total; i++)
        skin->ignored[i] = SKIN_IGNORES_NOTHING;
    for (size_t i = 0; i < skin->edges.count; i++) {
        const uint32_t *ends = skin->edges.items[i].ends;
        const double length = vec3_distance(positions[ends[0]], positions[ends[1]]);
        skin->spacing += length / (double)skin->edges.count;
        for (int k = 0; k < 2; k++)
            skin->spans[ends[k]] = (float)scalar_max(skin->spans[ends[k]], length);
    }
    group(skin, 1, total - skin->first, positions);
    group(skin, 2, skin->edges.count, positions);
    group(skin, 3, skin->triangles.count, positions);
}

void skin_free(Skin *skin) {
    for (size_t i = 0; i < COUNT_OF(skin->clusters); i++) {
        free(skin->clusters[i].items);
        for (int level = 0; level < CLUSTER_LEVELS; level++)
            free(skin->clusters[i].levels[level]);
    }
    free(skin->edges.items);
    free(skin->triangles.items);
    free(skin->spans);
    free(skin->ignored);
    free(skin->places);
    free(skin->snagged);
}

static size_t task_count(const Clusters *clusters) {
    return (clusters->count + CLUSTERS_PER_TASK - 1) / CLUSTERS_PER_TASK;
}

static size_t task_end(const Clusters *clusters, size_t task) {
    return task + 1 < task_count(clusters) ? (task + 1) * CLUSTERS_PER_TASK : clusters->count;
}

static void fill_task(void *context, size_t task, int worker) {
    (void)worker;
    const Elastic *elastic = context;
    int corners = 1;
    for (; task >= task_count(&elastic->skin.clusters[corners - 1]); corners++)
        task -= task_count(&elastic->skin.clusters[corners - 1]);
    elastic->skin.fill(elastic, corners, task * CLUSTERS_PER_TASK,
                       task_end(&elastic->skin.clusters[corners - 1], task));
}

void skin_place(Elastic *elastic, Vec3 origin, Pool *pool) {
    Skin *skin = &elastic->skin;
    for (size_t i = skin->first; i < elastic_total(elastic); i++)
        skin->places[i] = quad_of(vec3_sub(elastic->positions[i], origin));
    const size_t tasks =
        task_count(&skin->clusters[0]) + task_count(&skin->clusters[1]) + task_count(&skin->clusters[2]);
    pool_for(tasks > 8 ? pool : NULL, tasks, fill_task, elastic);
    for (Clusters *clusters = skin->clusters + 1; clusters < skin->clusters + 3; clusters++) {
        size_t count = sixteenths(clusters->count);
        for (int level = 1; level <= clusters->top; level++, count = sixteenths(count))
            for (size_t box = 0; box < count; box++)
                boxes_enclose(clusters->levels[level], box, &clusters->levels[level - 1][box]);
    }
}

typedef struct Meeting {
    PairSearch search;
    ContactList *lists;
} Meeting;

static void find_task(void *context, size_t task, int worker) {
    (void)worker;
    const Meeting *meeting = context;
    const Skin *skin = &meeting->search.own->skin;
    ContactList list = meeting->lists[task]; // its neighbours in memory belong to other threads
    skin->find(&meeting->search, task * CLUSTERS_PER_TASK,
               task_end(&skin->clusters[meeting->search.corners - 1], task), &list);
    meeting->lists[task] = list;
}

static bool find_pairs(Contacts *contacts, PairSearch search, Pool *pool) {
    if (search.other->skin.clusters[search.other_corners - 1].count == 0)
        return false;
    const size_t tasks = task_count(&search.own->skin.clusters[search.corners - 1]);
    Meeting meeting = {search, contacts_extend(contacts, tasks)};
    pool_for(pool, tasks, find_task, &meeting);
    for (size_t task = 0; task < tasks; task++)
        if (meeting.lists[task].count)
            return true;
    contacts->used -= tasks;
    return false;
}

void skin_find_snags(Elastic *elastic, Pool *pool) {
    Skin *skin = &elastic->skin;
    if (skin->solid)
        return;
    memset(skin->snagged, 0, elastic->count * sizeof *skin->snagged);
    find_pairs(&elastic->pairs, (PairSearch){elastic, elastic, 2, 3}, pool);
    bool *crossing = memory_copy(skin->snagged, elastic->count, sizeof *crossing);
    for (const Edge *edge = skin->edges.items; edge < skin->edges.items + skin->edges.count; edge++)
        if (crossing[edge->ends[0]] || crossing[edge->ends[1]])
            skin->snagged[edge->ends[0]] = skin->snagged[edge->ends[1]] = true;
    free(crossing);
}

bool skin_meet(Elastic *elastic, const Elastic *other, double step, Pool *pool) {
    bool found = false;
    // The points of two solids lie close enough to keep their edges apart as well.
    if (!elastic->skin.solid || !other->skin.solid)
        found |= find_pairs(&elastic->pairs, (PairSearch){elastic, other, 2, 2, step}, pool);
    found |= find_pairs(&elastic->pairs, (PairSearch){elastic, other, 1, 3, step}, pool);
    if (other != elastic)
        found |= find_pairs(&elastic->pairs, (PairSearch){other, elastic, 1, 3, step}, pool);
    return found;
}
