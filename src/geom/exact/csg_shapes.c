// The union, intersection and difference.
#include "geom/exact/csg.h"
#include "geom/exact/shapes.h"

typedef struct Combination {
    List children;
} Combination;

#define CHILDREN(help)                                                                                       \
    {                                                                                                        \
        PARAM(Combination, children, LIST,                                                                   \
              "[{\"type\": \"box\"}, {\"type\": \"sphere\", \"radius\": 0.65}]", help),                      \
            ITEMS(ENTITY, .family = &OBJECT_FAMILY, .flags = PARAM_INLINE)                                   \
    }

static const Param UNION_PARAMS[] = {
    CHILDREN("Closed solids; where faces coincide, the later child's shows")};
static const Param INTERSECTION_PARAMS[] = {CHILDREN("Closed solids; a plane is the half space below it")};
static const Param DIFFERENCE_PARAMS[] = {CHILDREN("A closed solid, then those to cut out of it")};

static bool build_union(const ShapeInput *input, Geometry *geometry, Complaint *complaint) {
    return csg_build(CSG_UNION, input, geometry, complaint);
}

static bool build_intersection(const ShapeInput *input, Geometry *geometry, Complaint *complaint) {
    return csg_build(CSG_INTERSECTION, input, geometry, complaint);
}

static bool build_difference(const ShapeInput *input, Geometry *geometry, Complaint *complaint) {
    return csg_build(CSG_DIFFERENCE, input, geometry, complaint);
}

const ShapeType SHAPE_UNION = {.params = {"union", "Solids joined into one, with no walls inside",
                                          PARAM_TABLE(Combination, UNION_PARAMS)},
                               .build = build_union,
                               .children = CHILDREN_OPERANDS};

const ShapeType SHAPE_INTERSECTION = {.params = {"intersection", "What is inside all of its children",
                                                 PARAM_TABLE(Combination, INTERSECTION_PARAMS)},
                                      .build = build_intersection,
                                      .children = CHILDREN_OPERANDS};

const ShapeType SHAPE_DIFFERENCE = {
    .params = {"difference", "The first child, less the rest", PARAM_TABLE(Combination, DIFFERENCE_PARAMS)},
    .build = build_difference,
    .children = CHILDREN_OPERANDS};
