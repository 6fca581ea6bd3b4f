// The graded mesh is a quadtree. A cell with smaller neighbours is a fan through all their corners, so there
// are no cracks. It is laid out for the whole of the camera's way, so no vertex ever slides over the waves.
#include "anim/water/flat_mesh.h"

#include "base/hash.h"

// Places are whole numbers of the least cell that there could be.
enum { SIDE = 1 << 28, CELLS_PER_SQUARED_DETAIL = 200 };

// Beyond about this distance waves are lower than a pixel, and cells grow faster.
static const double FAR_OFF = 600, LOWEST_EYE = 1;

static void add_quad(FlatMesh *flat, uint32_t back_left, uint32_t back_right, uint32_t front_left,
                     uint32_t front_right) {
    ARRAY_PUSH(flat->triangles, (Triangle){{back_left, front_left, front_right}});
    ARRAY_PUSH(flat->triangles, (Triangle){{back_left, front_right, back_right}});
}

FlatMesh flat_mesh_grid(Vec2 size, uint32_t columns, uint32_t rows) {
    const Vec2 cell = {size.x / (columns - 1), size.y / (rows - 1)};
    FlatMesh flat = {0};
    for (uint32_t row = 0, index = 0; row < rows; row++) {
        for (uint32_t column = 0; column < columns; column++, index++) {
            ARRAY_PUSH(flat.points,
                       (FlatPoint){{column * cell.x - size.x / 2, row * cell.y - size.y / 2}, cell});
            if (row > 0 && column > 0)
                add_quad(&flat, index - columns - 1, index - columns, index - 1, index);
        }
    }
    return flat;
}

typedef struct Square {
    int32_t x, z, side;
} Square;

typedef struct Slot {
    int32_t x, z;
    uint32_t point; // one more than its index, or 0 if the slot is free
} Slot;

typedef struct Quadtree {
    double unit, detail;
    size_t most_leaves;
    ARRAY(Vec3) eyes;
    ARRAY(Square) leaves;
    Slot *slots;
    size_t slot_mask;
    FlatMesh flat;
} Quadtree;

static bool looks_large(const Quadtree *tree, Square square, Vec3 eye) {
    const double side = square.side * tree->unit;
    const Vec3 gap = {fabs(square.x * tree->unit + side / 2 - eye.x) - side / 2,
                      scalar_max(fabs(eye.y), LOWEST_EYE),
                      fabs(square.z * tree->unit + side / 2 - eye.z) - side / 2};
    const double distance = vec3_length(vec3_max(gap, vec3_all(0)));
    return side > distance * scalar_min((1 + distance / FAR_OFF) * sqrt(2) / tree->detail, 1);
}

// Only the first `count` eyes can find the square too large. Those that do are moved to the front.
static void divide(Quadtree *tree, Square square, size_t count) {
    Vec3 *eyes = tree->eyes.items;
    size_t near = 0;
    for (size_t i = 0; i < count && square.side > 2; i++) {
        const Vec3 eye = eyes[i];
        if (looks_large(tree, square, eye)) {
            eyes[i] = eyes[near];
            eyes[near++] = eye;
        }
    }
    if (!near)
        ARRAY_PUSH(tree->leaves, square);
    const int32_t half = square.side / 2;
    for (int i = 0; near && i < 4 && tree->leaves.count <= tree->most_leaves; i++)
        divide(tree, (Square){square.x + (i & 1) * half, square.z + (i >> 1) * half, half}, near);
}

static Slot *slot_at(const Quadtree *tree, int32_t x, int32_t z) {
    size_t index = hash_mix((uint64_t)(uint32_t)x << 32 | (uint32_t)z) & tree->slot_mask;
    while (tree->slots[index].point && (tree->slots[index].x != x || tree->slots[index].z != z))
        index = (index + 1) & tree->slot_mask;
    return &tree->slots[index];
}

static uint32_t add_point(Quadtree *tree, int32_t x, int32_t z) {
    ARRAY_PUSH(tree->flat.points, (FlatPoint){{x * tree->unit, z * tree->unit}});
    return (uint32_t)tree->flat.points.count - 1;
}

static void touch(Quadtree *tree, uint32_t point, Square square) {
    Vec2 *cell = &tree->flat.points.items[point].cell;
    cell->x = cell->y = scalar_max(cell->x, square.side * tree->unit);
}

// Counter-clockwise from above, from the back left.
static Slot corner_of(Square square, int corner) {
    return (Slot){square.x + (corner >> 1 & 1) * square.side,
                  square.z + ((corner + 1) >> 1 & 1) * square.side};
}

static const Slot *halfway(const Quadtree *tree, const Slot *from, const Slot *to) {
    return slot_at(tree, (from->x + to->x) / 2, (from->z + to->z) / 2);
}

static void add_fan(Quadtree *tree, uint32_t center, const Slot *from, const Slot *to) {
    const Slot *middle = halfway(tree, from, to);
    if (middle->point) {
        add_fan(tree, center, from, middle);
        add_fan(tree, center, middle, to);
    } else {
        ARRAY_PUSH(tree->flat.triangles, (Triangle){{center, from->point - 1, to->point - 1}});
    }
}

static void add_triangles(Quadtree *tree, Square square) {
    const Slot *corners[4];
    for (int i = 0; i < 4; i++)
        corners[i] = slot_at(tree, corner_of(square, i).x, corner_of(square, i).z);
    bool plain = true;
    for (int i = 0; i < 4; i++)
        plain &= !halfway(tree, corners[i], corners[(i + 1) % 4])->point;
    if (plain) {
        add_quad(&tree->flat, corners[0]->point - 1, corners[3]->point - 1, corners[1]->point - 1,
                 corners[2]->point - 1);
        return;
    }
    const uint32_t center = add_point(tree, square.x + square.side / 2, square.z + square.side / 2);
    touch(tree, center, square);
    for (int i = 0; i < 4; i++)
        add_fan(tree, center, corners[i], corners[(i + 1) % 4]);
}

static void join_leaves(Quadtree *tree) {
    size_t slot_count = 16;
    // Each division adds three leaves and at most five corners.
    while (slot_count < 3 * tree->leaves.count + 8)
        slot_count *= 2;
    tree->slots = memory_zeroed(slot_count, sizeof(Slot));
    tree->slot_mask = slot_count - 1;
    for (size_t i = 0; i < tree->leaves.count; i++) {
        for (int k = 0; k < 4; k++) {
            const Slot corner = corner_of(tree->leaves.items[i], k);
            Slot *slot = slot_at(tree, corner.x, corner.z);
            if (!slot->point)
                *slot = (Slot){corner.x, corner.z, add_point(tree, corner.x, corner.z) + 1};
            touch(tree, slot->point - 1, tree->leaves.items[i]);
        }
    }
    for (size_t i = 0; i < tree->leaves.count; i++)
        add_triangles(tree, tree->leaves.items[i]);
    free(tree->slots);
}

// Skips eyes that are close to the one before, and returns how far the mesh must reach.
static double choose_eyes(Quadtree *tree, const Vec3 *eyes, size_t count) {
    const double horizon = 8192, farthest = 1e12; // the first is in heights of the eye
    double reach = 8 * horizon;
    for (size_t i = 0; i < count; i++) {
        const Vec3 eye = eyes[i];
        reach = scalar_max(reach, horizon * fabs(eye.y) + 8 * (fabs(eye.x) + fabs(eye.z)));
        if (!tree->eyes.count || vec3_distance(eye, tree->eyes.items[tree->eyes.count - 1]) >
                                     scalar_max(fabs(eye.y), LOWEST_EYE) / 2)
            ARRAY_PUSH(tree->eyes, eye);
    }
    return scalar_min(reach, farthest);
}

FlatMesh flat_mesh_graded(const Vec3 *eyes, size_t eye_count, double detail) {
    Quadtree tree = {.detail = detail, .most_leaves = (size_t)(CELLS_PER_SQUARED_DETAIL * detail * detail)};
    int exponent = 0;
    frexp(choose_eyes(&tree, eyes, eye_count), &exponent);
    tree.unit = ldexp(2.0 / SIDE, exponent);
    // A long way gets less detail, and at the last fewer eyes.
    for (size_t count = tree.eyes.count;; tree.detail *= 0.75) {
        tree.leaves.count = 0;
        divide(&tree, (Square){-SIDE / 2, -SIDE / 2, SIDE}, count);
        if (tree.leaves.count <= tree.most_leaves)
            break;
        count /= tree.detail < 1 ? 2 : 1;
    }
    join_leaves(&tree);
    free(tree.eyes.items);
    free(tree.leaves.items);
    return tree.flat;
}
