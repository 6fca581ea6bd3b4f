// Each operation is a compound whose surfaces are its members' crossings. A BVH over the members leaves out
// those that a line passes by. Crossing.operand numbers the primitives through all levels of nesting.
#include "geom/exact/csg.h"

#include "accel/leaf.h"
#include "accel/walk.h"
#include "base/table.h"
#include "geom/exact/as_solid.h"
#include "geom/exact/contour.h"
#include "geom/exact/csg_member.h"
#include "geom/tessellate.h"

#include <stdio.h>

enum {
    FEW_MEMBERS = 2,        // no tree is worth building over these
    MOST_TIGHTENED = 10000, // operands in the bodies, each of which is measured many times
};

typedef struct Csg {
    Compound compound;
    CsgOperation operation;
    ARRAY(Member) members;
    ARRAY(uint32_t) loose; // members that are not in the tree
    Bvh bvh;
    ARRAY(Solid) owned;
    uint32_t operand_count;
    int depth;
    Bounds detail; // round all that is finite, and the origins of what is not
} Csg;

static const SolidType CSG_TYPE;

static const Csg *as_csg(const Solid *solid) {
    return solid->type == &CSG_TYPE ? solid->data : NULL;
}

// Returns whether the line may meet the member.
static bool gather_member(const Csg *csg, uint32_t index, const Line *line, Gathering *gathering) {
    const Member *member = &csg->members.items[index];
    const Line local = member_line(member, line);
    Crossing crossings[GATHERING_ROOM];
    const Passage passage = solid_passage(&member->solid, &local, gathering->after, gathering->until.t,
                                          crossings, gathering->room);
    if (passage.inside && member->cutter)
        gathering->depth.cut--;
    else if (passage.inside)
        gathering->depth.body++;
    for (size_t i = 0; i < passage.count; i++) {
        Event event = {crossings[i], index, member->cutter};
        event.crossing.entering ^= member->cutter;
        event.crossing.operand += member->first_operand;
        gathering_add(gathering, &event);
    }
    gathering_stop_at(gathering, passage.horizon);
    return passage.inside || passage.count;
}

static void gather(const void *data, const Line *line, Gathering *gathering) {
    const Csg *csg = data;
    for (size_t i = 0; i < csg->loose.count; i++) {
        const uint32_t index = csg->loose.items[i];
        if (!gather_member(csg, index, line, gathering) && csg->members.items[index].required)
            return;
    }
    if (csg->bvh.root == BVH_END)
        return;
    Walk walk;
    walk_start(&walk, &csg->bvh, line->origin, line->direction);
    for (BvhRef leaf; (leaf = walk_next(&walk, gathering->after, gathering->until.t)) != BVH_END;)
        gather_member(csg, walk_item(leaf), line, gathering);
}

// Finds whose crossing it is, and turns it back into the one that the member gave.
static const Member *member_of(const Csg *csg, Crossing *crossing) {
    const Member *member = csg->members.items;
    for (size_t count = csg->members.count; count > 1; count -= count / 2)
        member += member[count / 2].first_operand <= crossing->operand ? count / 2 : 0;
    crossing->operand -= member->first_operand;
    crossing->entering ^= member->cutter;
    return member;
}

static double slack(const void *data, const Line *line, const Crossing *crossing) {
    Crossing own = *crossing;
    const Member *member = member_of(data, &own);
    const Line local = member_line(member, line);
    return solid_slack(&member->solid, &local, &own);
}

static inline Vec3 outward(const Member *member, Vec3 normal) {
    const Affine *inverse = &member->local_from_shape;
    Vec3 turned = {vec3_dot(inverse->x, normal), vec3_dot(inverse->y, normal), vec3_dot(inverse->z, normal)};
    double square = vec3_dot(turned, turned);
    return square > 0 ? vec3_scale(turned, (member->cutter ? -1 : 1) / sqrt(square)) : turned;
}

static void describe(const void *data, const Line *line, const Crossing *crossing, SurfacePoint *point) {
    Crossing own = *crossing;
    const Member *member = member_of(data, &own);
    const Line local = member_line(member, line);
    member->solid.type->describe(member->solid.data, &local, &own, point);
    point->normal = outward(member, point->normal);
    point->shading_normal = outward(member, point->shading_normal);
    point->piece += member->piece;
}

static bool is_finite(Bounds bounds) {
    return vec3_is_finite(bounds_size(bounds));
}

// An empty one is always the same, so that a union can take it.
static Bounds overlap(Bounds a, Bounds b) {
    Bounds both = bounds_overlap(a, b);
    return bounds_is_empty(both) ? bounds_empty() : both;
}

static double product(double factor, double maybe_infinite) {
    return factor == 0 ? 0 : factor * maybe_infinite;
}

// As affine_bounds, but sides may be infinite.
static Bounds moved_box(const Affine *transform, Bounds box) {
    if (bounds_is_empty(box))
        return bounds_empty();
    const Vec3 columns[] = {transform->x, transform->y, transform->z};
    Bounds moved = {transform->origin, transform->origin};
    for (int axis = 0; axis < 3; axis++) {
        const Vec3 c = columns[axis];
        const double low = vec3_axis(box.min, axis), high = vec3_axis(box.max, axis);
        const Vec3 a = {product(c.x, low), product(c.y, low), product(c.z, low)};
        const Vec3 b = {product(c.x, high), product(c.y, high), product(c.z, high)};
        moved = (Bounds){vec3_add(moved.min, vec3_min(a, b)), vec3_add(moved.max, vec3_max(a, b))};
    }
    return moved;
}

static Bounds moved_bounds(const Solid *solid, const Affine *transform) {
    return solid->type->bounds && is_finite(solid->bounds) ? solid->type->bounds(solid->data, transform)
                                                           : moved_box(transform, solid->bounds);
}

// Without a transform, from the bounds that the members have stored.
static Bounds combined_bounds(const Csg *csg, const Affine *transform) {
    const bool common = csg->operation == CSG_INTERSECTION;
    Bounds bounds = common ? (Bounds){vec3_all(-INFINITY), vec3_all(INFINITY)} : bounds_empty();
    for (size_t i = 0; i < csg->members.count && !csg->members.items[i].cutter; i++) {
        const Member *member = &csg->members.items[i];
        Bounds own = member->bounds;
        if (transform) {
            const Affine whole = affine_multiply(transform, &member->shape_from_local);
            own = moved_bounds(&member->solid, &whole);
        }
        bounds = common ? overlap(bounds, own) : bounds_union(bounds, own);
    }
    return bounds;
}

static Bounds bounds(const void *data, const Affine *transform) {
    const Csg *csg = data;
    return overlap(combined_bounds(csg, transform), moved_box(transform, csg->compound.solid.bounds));
}

// An endless result is cut off some way beyond its detail.
static Mesh mesh(const void *data, double tolerance) {
    const Csg *csg = data;
    const Solid *solid = &csg->compound.solid;
    if (is_finite(solid->bounds))
        return solid_contour(solid, solid->bounds, tolerance);
    const double size = vec3_largest(bounds_size(csg->detail));
    const Vec3 reach = vec3_all(size > 0 ? 2 * size : TESSELLATE_ENDLESS_REACH);
    return solid_contour(solid, overlap(solid->bounds, bounds_around(bounds_center(csg->detail), reach)),
                         tolerance);
}

static void release(void *data) {
    Csg *csg = data;
    for (size_t i = 0; i < csg->owned.count; i++)
        csg->owned.items[i].type->release(csg->owned.items[i].data);
    free(csg->owned.items);
    free(csg->members.items);
    free(csg->loose.items);
    bvh_free(&csg->bvh);
    free(csg);
}

static const SolidType CSG_TYPE = {compound_cross, describe, bounds, mesh, release};

static Csg *create(CsgOperation operation) {
    Csg *csg = memory_zeroed(1, sizeof *csg);
    csg->operation = operation;
    csg->detail = bounds_empty();
    csg->compound = (Compound){{&CSG_TYPE, csg, .closed = true}, gather, slack, INSIDE_ENOUGH, .needed = 1};
    return csg;
}

static void add_member(Csg *csg, Member member) {
    const Csg *nested = as_csg(&member.solid);
    const Affine *placed = &member.shape_from_local;
    const double stretch =
        vec3_largest((Vec3){vec3_length(placed->x), vec3_length(placed->y), vec3_length(placed->z)});
    const double margin = nested ? nested->compound.margin : solid_margin(&member.solid);
    Compound *compound = &csg->compound;
    // A plane has no margin of its own, but a line must still start short of it, whatever its place rounds
    // to.
    const double least = 0x1p-40 * vec3_largest(vec3_abs(placed->origin));
    compound->margin = scalar_max(compound->margin, scalar_max(stretch * margin, least));
    compound->solid.precision = scalar_max(compound->solid.precision, stretch * member.solid.precision);
    csg->detail = bounds_union(csg->detail, is_finite(member.bounds) ? member.bounds
                                            : nested                 ? affine_bounds(placed, nested->detail)
                                                     : (Bounds){placed->origin, placed->origin});
    if (nested && nested->depth >= csg->depth)
        csg->depth = nested->depth + 1;
    member.first_operand = csg->operand_count;
    csg->operand_count += nested ? nested->operand_count : 1;
    ARRAY_PUSH(csg->members, member);
}

static void find_bounds(Csg *csg) {
    Solid *solid = &csg->compound.solid;
    const Member *members = csg->members.items;
    const Bounds loose = solid->bounds = combined_bounds(csg, NULL);
    size_t count = 0;
    while (count < csg->members.count && !members[count].cutter)
        count++;
    const Members cutters = {members + count, csg->members.count - count};
    const bool common = csg->operation == CSG_INTERSECTION;
    if (bounds_is_empty(loose) || !(common ? count > 1 : cutters.count > 0) ||
        (cutters.count ? cutters.items->first_operand : csg->operand_count) > MOST_TIGHTENED)
        return;
    // The several solids of a difference's first child count as one, which so far has their bounds.
    const Member whole = {*solid, affine_identity(), affine_identity(), loose};
    const Members bodies = common || count == 1 ? (Members){members, count} : (Members){&whole, 1};
    solid->bounds = overlap(loose, csg_tighten(bodies, cutters, loose, csg->detail));
}

static void finish(Csg *csg) {
    const size_t count = csg->members.count;
    Member *members = csg->members.items;
    find_bounds(csg);
    if (csg->operation == CSG_INTERSECTION)
        csg->compound.needed = (int)count;
    BvhItem *items = memory_aligned(count, sizeof *items);
    size_t item_count = 0;
    for (uint32_t i = 0; i < count; i++) {
        members[i].required =
            csg->operation == CSG_INTERSECTION || (i == 0 && count > 1 && members[1].cutter);
        // Boxes too large for a float's arithmetic stay out of the tree, as endless ones do.
        const double reach =
            vec3_largest(vec3_max(vec3_abs(members[i].bounds.min), vec3_abs(members[i].bounds.max)));
        if (members[i].required || count <= FEW_MEMBERS || !(reach < 1e15))
            ARRAY_PUSH(csg->loose, i);
        else
            items[item_count++] = leaf_box_item(i, BVH_INSTANCE, members[i].bounds);
    }
    csg->bvh = bvh_build(&(BvhInput){items, item_count}, NULL);
    free(items);
}

typedef struct Builder {
    Csg *csg;
    Table views; // from a geometry's address to its place in `owned`, so that copies share one BVH
    size_t operand_count;
    Complaint *complaint;
} Builder;

static bool solid_for(Builder *builder, const Geometry *geometry, Solid *solid, Error *error) {
    if (geometry->kind == GEOMETRY_SOLID && geometry->solid.closed) {
        *solid = geometry->solid;
        return true;
    }
    const uintptr_t address = (uintptr_t)geometry;
    int *slot = table_slot(&builder->views, &address, sizeof address);
    if (*slot != TABLE_ABSENT) {
        *solid = builder->csg->owned.items[*slot];
        return true;
    }
    if (!geometry_as_solid(geometry, solid, error))
        return false;
    *slot = (int)builder->csg->owned.count;
    ARRAY_PUSH(builder->csg->owned, *solid);
    return true;
}

static bool add_operand(Builder *builder, Csg *target, const Operand *operand) {
    Member member = {.shape_from_local = operand->shape_from_operand,
                     .piece = operand->piece,
                     .cutter = target->operation == CSG_DIFFERENCE && operand->child > 0};
    Error error;
    if (!solid_for(builder, operand->geometry, &member.solid, &error)) {
        char key[sizeof builder->complaint->key];
        snprintf(key, sizeof key, "children[%d]", operand->child);
        return param_complain(builder->complaint, key, "%s", error.message);
    }
    const Csg *nested = as_csg(&member.solid);
    builder->operand_count += nested ? nested->operand_count : 1;
    if (builder->operand_count > CSG_MAX_OPERANDS)
        return param_complain(builder->complaint, "children",
                              "with all that is nested in them, the solids pass the limit of %d; use fewer",
                              CSG_MAX_OPERANDS);
    if (nested && nested->depth + 1 >= CSG_MAX_DEPTH)
        return param_complain(
            builder->complaint, "children",
            "operations are nested past the limit of %d; give one operation more children instead",
            CSG_MAX_DEPTH);
    member.bounds = moved_bounds(&member.solid, &member.shape_from_local);
    if (!bounds_is_empty(member.bounds) && affine_invert(&member.shape_from_local, &member.local_from_shape))
        add_member(target, member);
    return true;
}

// An intersection needs one member for each child, so there a child's several operands get a union.
static bool add_child(Builder *builder, const Operand *operands, size_t count) {
    Csg *csg = builder->csg, *target = csg;
    if (count > 1 && csg->operation == CSG_INTERSECTION) {
        target = create(CSG_UNION);
        ARRAY_PUSH(csg->owned, target->compound.solid);
    }
    for (size_t i = 0; i < count; i++)
        if (!add_operand(builder, target, &operands[i]))
            return false;
    if (target != csg && target->members.count) {
        finish(target);
        const Solid *solid = &target->compound.solid;
        add_member(csg, (Member){*solid, affine_identity(), affine_identity(), solid->bounds});
    }
    return true;
}

bool csg_build(CsgOperation operation, const ShapeInput *input, Geometry *geometry, Complaint *complaint) {
    Builder builder = {create(operation), .complaint = complaint};
    Csg *csg = builder.csg;
    bool sound = true;
    for (size_t first = 0, end = 0; sound && first < input->operand_count; first = end) {
        while (end < input->operand_count && input->operands[end].child == input->operands[first].child)
            end++;
        sound = add_child(&builder, input->operands + first, end - first);
    }
    table_free(&builder.views);
    const size_t needed = operation == CSG_INTERSECTION ? input->child_count : 1;
    if (sound && csg->members.count && csg->members.count >= needed) {
        finish(csg);
        if (!bounds_is_empty(csg->compound.solid.bounds)) {
            *geometry = (Geometry){.kind = GEOMETRY_SOLID, .solid = csg->compound.solid};
            return true;
        }
    }
    release(csg);
    return sound;
}
