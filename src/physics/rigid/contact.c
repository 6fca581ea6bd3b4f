// Each piece of B meets the pieces and triangles of A near it. Of what that finds, contacts with edges that
// lie in the plane of another contact are ghosts: the inner edges of a floor. The rest merge by normal.
#include "physics/rigid/contact.h"

enum { MOST_ADVANCES = 24, MOST_PLANES = 16, CLUSTER_ROOM = 32, SHELL_MAX_TRIANGLES = 200000 };
// The cosine between normals that count as one.
static const double ALIKE = 0.9998;

typedef enum { RANK_FACE, RANK_EDGE, RANK_BEHIND } Rank;

typedef struct Candidate {
    Footprint footprint;
    Rank rank;
    uint32_t item; // a piece of A, or after those a triangle
    double share;  // of the tick, at which it was found
    double gap;    // the least at the start of the tick
    Vec3 drift;    // of A's surface, over the tick
} Candidate;

typedef struct Cluster {
    Vec3 normal, drift;
    double share, gap;
    bool on_face;
    int count;
    const Convex *piece; // the last of B's to add to it
    Tread treads[CLUSTER_ROOM];
} Cluster;

typedef struct Meeting {
    const Encounter *encounter;
    Affine start; // B's frame
    double margin, slop, reach;
    bool fast, with_shell;
    const Convex *piece; // of B, in its own space
    Convex placed;       // at the start
    ContactScratch *scratch;
    double breach;
    int cluster_count;
    Cluster clusters[CONTACT_MAX_MANIFOLDS];
} Meeting;

typedef void Visitor(Meeting *meeting, uint32_t item);

// Also gives how far it moves in the tick.
static Convex part_of_a(const Meeting *meeting, uint32_t item, Vec3 *drift) {
    const RigidShape *a = meeting->encounter->a;
    *drift = vec3_all(0);
    if (item < a->pieces.count)
        return a->pieces.items[item];
    Convex triangle = {CONVEX_TRIANGLE};
    const Shell *shell = a->shell;
    const uint32_t *corners = shell->mesh.triangles[item - a->pieces.count].corners;
    const Float3 *positions = shell->earlier ? shell->earlier : shell->mesh.positions;
    for (int k = 0; k < 3; k++)
        triangle.corners[k] = vec3_from_float(positions[corners[k]]);
    if (shell->earlier) {
        double weights[3];
        triangle_nearest(triangle.corners, convex_middle(&meeting->placed), weights);
        for (int k = 0; k < 3; k++) {
            const Vec3 move =
                vec3_sub(vec3_from_float(shell->mesh.positions[corners[k]]), triangle.corners[k]);
            *drift = vec3_add_scaled(*drift, move, weights[k]);
        }
    }
    return triangle;
}

static Convex piece_at(const Meeting *meeting, Vec3 move, double share) {
    const Encounter *encounter = meeting->encounter;
    const RigidPose pose =
        rigid_moved(&encounter->pose, vec3_scale(move, share), vec3_scale(encounter->turn, share));
    const Affine frame = rigid_affine(&pose);
    return convex_placed(meeting->piece, &frame);
}

// Conservative advancement (Mirtich, 1996): moves B on by what cannot close the gap, until it is within the
// margin. Returns the share of the tick, which is above 1 for a miss.
static double advance(const Meeting *meeting, const Convex *a, Vec3 move, Convex *b, Gap *gap) {
    const double swing = vec3_length(meeting->encounter->turn) * meeting->encounter->b->swing;
    double share = 0;
    for (int k = 0; k < MOST_ADVANCES && gap->distance > meeting->margin; k++) {
        const double closing = swing - vec3_dot(move, gap->normal),
                     left = gap->distance - meeting->margin / 2;
        if (left > closing * (1 - share))
            return 2;
        share += left / closing;
        *b = piece_at(meeting, move, share);
        *gap = gap_between(a, b, gap->normal, INFINITY);
    }
    return share;
}

// What a tread's gap was at the start, had it closed evenly.
static double gap_at_start(const Meeting *meeting, const Candidate *candidate, const Tread *tread) {
    const Encounter *encounter = meeting->encounter;
    if (candidate->share == 0)
        return tread->gap;
    const Vec3 move = vec3_sub(encounter->move, candidate->drift);
    const Vec3 arm =
        vec3_sub(tread->point, vec3_add_scaled(encounter->pose.position, move, candidate->share));
    const double closing =
        -vec3_dot(vec3_add(move, vec3_cross(encounter->turn, arm)), candidate->footprint.normal);
    return tread->gap + scalar_max(closing, 0) * candidate->share;
}

static void add_candidate(Meeting *meeting, uint32_t item) {
    Candidate candidate = {.item = item};
    const Convex a = part_of_a(meeting, item, &candidate.drift);
    Convex b = meeting->placed;
    const double reach = meeting->reach + vec3_length(candidate.drift),
                 near = meeting->margin + meeting->encounter->slack;
    Gap gap = gap_between(&a, &b, meeting->encounter->hint, reach);
    if (gap.distance > reach)
        return;
    if (a.kind == CONVEX_TRIANGLE) {
        // The back of a closed mesh only pushes out what has sunk through it.
        const Vec3 out = convex_triangle_normal(&a);
        const bool behind = meeting->encounter->a->shell->closed && vec3_dot(gap.normal, out) < -0.05;
        if (vec3_dot(out, out) == 0 || (behind && gap.distance > 0))
            return;
        if (behind) {
            const Vec3 lowest = vec3_add_scaled(convex_support(&b, rigid_negate(out)), out, -b.radius);
            gap = (Gap){vec3_dot(vec3_sub(lowest, a.corners[0]), out), out, lowest};
            candidate.rank = RANK_BEHIND;
        }
    }
    if (meeting->fast && gap.distance > near)
        candidate.share = advance(meeting, &a, vec3_sub(meeting->encounter->move, candidate.drift), &b, &gap);
    if (candidate.share > 1)
        return;
    footprint_find(&a, &b, &gap, reach, meeting->slop, &candidate.footprint);
    if (!candidate.footprint.count)
        return;
    if (candidate.rank != RANK_BEHIND)
        candidate.rank = candidate.footprint.on_face ? RANK_FACE : RANK_EDGE;
    candidate.gap = INFINITY;
    for (int i = 0; i < candidate.footprint.count; i++)
        candidate.gap =
            scalar_min(candidate.gap, gap_at_start(meeting, &candidate, &candidate.footprint.treads[i]));
    ARRAY_PUSH(meeting->scratch->candidates, candidate);
}

static void visit_parts(Meeting *meeting, Visitor *visit) {
    const Encounter *encounter = meeting->encounter;
    const RigidShape *a = encounter->a;
    if (a->pieces.count == 1 && !meeting->with_shell) {
        visit(meeting, 0);
        return;
    }
    const Bounds box = box_widen(box_swept(convex_bounds(&meeting->placed), encounter->move),
                                 meeting->reach - vec3_length(encounter->move));
    if (!boxes_meet(&box, &a->bounds))
        return;
    const size_t pieces = meeting->with_shell ? a->exact_count : a->pieces.count;
    BoxSearch search;
    uint32_t item;
    if (pieces)
        for (box_search_start(&search, &a->tree, box); box_search_next(&search, &item);)
            if (item < pieces)
                visit(meeting, item);
    if (meeting->with_shell)
        for (box_search_start(&search, &a->shell->tree, box); box_search_next(&search, &item);)
            visit(meeting, (uint32_t)a->pieces.count + item);
}

static int compare_candidates(const void *a, const void *b) {
    const Candidate *p = a, *q = b;
    if (p->rank != q->rank)
        return (int)p->rank - (int)q->rank;
    return p->gap != q->gap ? (p->gap > q->gap) - (p->gap < q->gap)
                            : (p->item > q->item) - (p->item < q->item);
}

static Vec3 tread_on_a(const Footprint *footprint, int i) {
    return vec3_add_scaled(footprint->treads[i].point, footprint->normal, -footprint->treads[i].gap);
}

// B's piece is convex, so it cannot reach what is on or behind the plane of a contact that holds it off.
static bool is_hidden(const Meeting *meeting, const Candidate *candidate, const Candidate *by) {
    const Footprint *own = &candidate->footprint, *plane = &by->footprint;
    const double cosine = vec3_dot(own->normal, plane->normal);
    if (candidate->rank == RANK_FACE && (cosine > 0.7 || by->gap > meeting->margin))
        return false;
    for (int i = 0; i < own->count; i++)
        if (vec3_dot(vec3_sub(tread_on_a(own, i), tread_on_a(plane, 0)), plane->normal) > meeting->slop / 4)
            return false;
    return true;
}

// An edge in the plane of another contact may still carry B, along that contact's normal.
static bool redirect(const Meeting *meeting, Candidate *candidate, const Candidate *along) {
    if (meeting->placed.kind == CONVEX_BALL || candidate->rank == RANK_FACE || along->share > 0)
        return false;
    const Convex a = part_of_a(meeting, candidate->item, &candidate->drift), *b = &meeting->placed;
    const Vec3 normal = along->footprint.normal;
    const Vec3 apart = vec3_sub(convex_support(b, rigid_negate(normal)), convex_support(&a, normal));
    const Gap gap = {vec3_dot(apart, normal) - a.radius - b->radius, normal, vec3_all(NAN)};
    if (gap.distance < along->gap - meeting->slop)
        return false;
    footprint_find(&a, b, &gap, meeting->reach, meeting->slop, &candidate->footprint);
    candidate->share = 0;
    candidate->gap = gap.distance;
    return candidate->footprint.count;
}

static Cluster *cluster_for(Meeting *meeting, const Candidate *candidate) {
    Cluster *farthest = meeting->clusters;
    for (Cluster *cluster = meeting->clusters; cluster < meeting->clusters + meeting->cluster_count;
         cluster++) {
        // A ball has one point on each side; two would brake it.
        if (vec3_dot(cluster->normal, candidate->footprint.normal) > ALIKE &&
            fabs(cluster->share - candidate->share) < 1e-9)
            return cluster->piece == meeting->piece && meeting->piece->kind == CONVEX_BALL ? NULL : cluster;
        farthest = cluster->gap > farthest->gap ? cluster : farthest;
    }
    if (meeting->cluster_count == CONTACT_MAX_MANIFOLDS && farthest->gap <= candidate->gap)
        return NULL;
    Cluster *cluster = meeting->cluster_count < CONTACT_MAX_MANIFOLDS
                           ? &meeting->clusters[meeting->cluster_count++]
                           : farthest;
    cluster->count = 0;
    cluster->normal = candidate->footprint.normal;
    cluster->gap = INFINITY;
    cluster->share = candidate->share;
    return cluster;
}

static void merge(Meeting *meeting, const Candidate *candidate) {
    Cluster *cluster = cluster_for(meeting, candidate);
    if (!cluster)
        return;
    const Footprint *footprint = &candidate->footprint;
    if (candidate->gap < cluster->gap - meeting->slop / 16) {
        cluster->normal = footprint->normal;
        cluster->drift = candidate->drift;
        cluster->gap = candidate->gap;
        cluster->on_face = footprint->on_face;
    }
    cluster->piece = meeting->piece;
    if (cluster->count + footprint->count > CLUSTER_ROOM)
        cluster->count = footprint_reduce(cluster->treads, cluster->count, cluster->normal, meeting->slop);
    for (int i = 0; i < footprint->count; i++)
        cluster->treads[cluster->count++] = footprint->treads[i];
}

static void note_plane(const Candidate *candidate, const Candidate **planes, int *count) {
    for (int i = 0; i < *count; i++)
        if (vec3_dot(planes[i]->footprint.normal, candidate->footprint.normal) > 1 - 1e-9)
            return;
    if (*count < MOST_PLANES)
        planes[(*count)++] = candidate;
}

static void merge_candidates(Meeting *meeting) {
    Candidate *candidates = meeting->scratch->candidates.items;
    const size_t count = meeting->scratch->candidates.count;
    if (count > 1)
        qsort(candidates, count, sizeof *candidates, compare_candidates);
    const Candidate *planes[MOST_PLANES];
    int plane_count = 0;
    for (size_t i = 0; i < count && candidates[i].rank == RANK_FACE; i++)
        note_plane(&candidates[i], planes, &plane_count);
    for (Candidate *candidate = candidates; candidate < candidates + count; candidate++) {
        if (candidate->rank == RANK_BEHIND && candidate > candidates)
            break;
        int hider = 0;
        while (hider < plane_count && !is_hidden(meeting, candidate, planes[hider]))
            hider++;
        if (hider == plane_count && candidate->rank == RANK_EDGE)
            note_plane(candidate, planes, &plane_count), merge(meeting, candidate);
        else if (hider == plane_count || redirect(meeting, candidate, planes[hider]))
            merge(meeting, candidate);
    }
}

static void write_manifold(const Meeting *meeting, Cluster *cluster, Manifold *manifold) {
    const Encounter *encounter = meeting->encounter;
    const Candidate like = {
        .footprint.normal = cluster->normal, .share = cluster->share, .drift = cluster->drift};
    const Vec3 origin =
        vec3_add_scaled(encounter->pose.position, vec3_sub(encounter->move, cluster->drift), cluster->share);
    *manifold = (Manifold){vec3_to_float(cluster->normal),
                           footprint_reduce(cluster->treads, cluster->count, cluster->normal, meeting->slop),
                           vec3_to_float(vec3_scale(cluster->drift, 1 / encounter->step)),
                           .on_face = cluster->on_face};
    for (int i = 0; i < manifold->count; i++) {
        const Tread *tread = &cluster->treads[i];
        const float gap = (float)gap_at_start(meeting, &like, tread);
        manifold->points[i] =
            (ContactPoint){vec3_to_float(vec3_add_scaled(tread->point, cluster->normal, -tread->gap)), gap,
                           vec3_to_float(vec3_sub(tread->point, origin)), gap};
    }
}

static void begin(Meeting *meeting, const Encounter *encounter) {
    const RigidShape *a = encounter->a;
    meeting->encounter = encounter;
    meeting->start = rigid_affine(&encounter->pose);
    meeting->margin = CONTACT_MARGIN * encounter_thickness(encounter);
    meeting->slop = CONTACT_SLOP * encounter_thickness(encounter);
    meeting->reach = meeting->margin + encounter->slack + encounter_motion(encounter);
    meeting->fast = encounter_is_fast(encounter);
    meeting->with_shell =
        a->shell && (!a->pieces.count || (encounter->b->radius < 0.5 * a->radius &&
                                          a->shell->mesh.triangle_count <= SHELL_MAX_TRIANGLES));
    meeting->cluster_count = 0;
}

// Whether all that B can meet is a plane, or one face of a box.
static bool is_on_flat_ground(const Meeting *meeting) {
    const Encounter *encounter = meeting->encounter;
    const Convex *ground = encounter->a->pieces.items;
    if (encounter->a->pieces.count != 1 || ground->kind != CONVEX_BOX)
        return rigid_shape_is_plane(encounter->a);
    const Vec3 place = vec3_abs(frame_local_point(&ground->frame, encounter->pose.position));
    const Vec3 room =
        vec3_sub(ground->half, vec3_add(place, vec3_all(encounter->b->radius + meeting->reach)));
    return (room.x > 0) + (room.y > 0) + (room.z > 0) >= 2;
}

static void take_piece(Meeting *meeting, const Convex *piece) {
    meeting->piece = piece;
    meeting->placed = convex_placed(meeting->piece, &meeting->start);
}

int contact_find(const Encounter *encounter, ContactScratch *scratch,
                 Manifold manifolds[CONTACT_MAX_MANIFOLDS]) {
    Meeting meeting; // too large to clear
    begin(&meeting, encounter);
    meeting.scratch = scratch;
    const bool rolls = encounter->b->rim.radius > 0 && is_on_flat_ground(&meeting);
    for (size_t i = 0; i < (rolls ? 1 : encounter->b->pieces.count); i++) {
        take_piece(&meeting, rolls ? &encounter->b->rim : &encounter->b->pieces.items[i]);
        scratch->candidates.count = 0;
        visit_parts(&meeting, add_candidate);
        merge_candidates(&meeting);
    }
    for (int i = 0; i < meeting.cluster_count; i++)
        write_manifold(&meeting, &meeting.clusters[i], &manifolds[i]);
    return meeting.cluster_count;
}

static void find_breach(Meeting *meeting, uint32_t item) {
    Vec3 drift;
    const Convex a = part_of_a(meeting, item, &drift);
    const Vec3 move = vec3_sub(meeting->encounter->move, drift);
    Convex b = meeting->placed;
    Gap gap = gap_between(&a, &b, vec3_all(0), meeting->reach);
    if (gap.distance <= meeting->margin)
        return;
    const double share = advance(meeting, &a, move, &b, &gap);
    if (share < meeting->breach &&
        -vec3_dot(move, gap.normal) * (1 - share) > meeting->encounter->b->thickness / 2)
        meeting->breach = share;
}

double contact_first_breach(const Encounter *encounter) {
    Meeting meeting;
    begin(&meeting, encounter);
    meeting.breach = 1;
    for (size_t i = 0; i < encounter->b->pieces.count; i++) {
        const Convex *piece = &encounter->b->pieces.items[i];
        const Convex core = {CONVEX_BALL, .frame = affine_translation(convex_middle(piece)),
                             .radius = convex_thickness(piece) / 4};
        for (int k = 0; k < 2; k++) { // the core speaks for a piece that touches already
            take_piece(&meeting, k ? &core : piece);
            visit_parts(&meeting, find_breach);
        }
    }
    return meeting.breach;
}
