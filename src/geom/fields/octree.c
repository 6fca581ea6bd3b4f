#include "geom/fields/octree.h"

#include <string.h>

static int clamp_index(int index, int count) {
    return index < 0 ? 0 : index < count ? index : count - 1;
}

static OctreeNode build_brick(Octree *octree, const Volume *volume, const Cell *cell) {
    const int row = BRICK_SIZE + octree->overlap;
    int at[3][BRICK_SIZE + 1];
    for (int axis = 0; axis < 3; axis++)
        for (int i = 0; i < row; i++)
            at[axis][i] = clamp_index(cell->corner[axis] + i - octree->overlap, volume->sides[axis]);
    OctreeNode node = {UINT16_MAX, 0, (uint32_t)octree->samples.count};
    const size_t end = octree->samples.count + (size_t)(row * row * row);
    uint16_t *next = (uint16_t *)ARRAY_RESERVE(octree->samples, end) + node.first;
    for (int z = 0; z < row; z++) {
        for (int y = 0; y < row; y++) {
            const uint16_t *line = volume->samples + volume_index(volume, 0, at[1][y], at[2][z]);
            for (int x = 0; x < row; x++) {
                const uint16_t sample = *next++ = line[at[0][x]];
                node.low = sample < node.low ? sample : node.low;
                node.high = sample > node.high ? sample : node.high;
            }
        }
    }
    if (node.low != node.high)
        octree->samples.count = end;
    return node;
}

static bool is_in_use(const Octree *octree, const Cell *cell) {
    return cell->corner[0] < octree->cells[0] && cell->corner[1] < octree->cells[1] &&
           cell->corner[2] < octree->cells[2];
}

static OctreeNode build_node(Octree *octree, const Volume *volume, const Cell *cell) {
    if (cell->size == BRICK_SIZE)
        return build_brick(octree, volume, cell);
    OctreeNode node = {UINT16_MAX, 0}, children[8] = {{0}};
    for (int octant = 0; octant < 8; octant++) {
        const Cell part = cell_child(cell, octant);
        if (!is_in_use(octree, &part))
            continue; // nothing looks there, so it must not keep the others from merging
        children[octant] = build_node(octree, volume, &part);
        node.low = children[octant].low < node.low ? children[octant].low : node.low;
        node.high = children[octant].high > node.high ? children[octant].high : node.high;
    }
    if (node.low != node.high) {
        node.first = (uint32_t)octree->nodes.count;
        for (int octant = 0; octant < 8; octant++)
            ARRAY_PUSH(octree->nodes, children[octant]);
    }
    return node;
}

Octree octree_build(const Volume *volume, bool overlap) {
    Octree octree = {.size = BRICK_SIZE, .overlap = overlap};
    for (int axis = 0; axis < 3; axis++) {
        octree.cells[axis] = volume->sides[axis] + overlap;
        while (octree.size < octree.cells[axis])
            octree.size *= 2;
    }
    octree.root = build_node(&octree, volume, &(Cell){.size = octree.size});
    return octree;
}

void octree_free(Octree *octree) {
    free(octree->nodes.items);
    free(octree->samples.items);
    *octree = (Octree){0};
}

const OctreeNode *octree_find(const Octree *octree, const Cell *cell) {
    const OctreeNode *node = &octree->root;
    for (int half = octree->size / 2; half >= BRICK_SIZE && half >= cell->size && node->low != node->high;
         half /= 2)
        node = &octree->nodes.items[node->first + (uint32_t)cell_octant(cell->corner, half)];
    return node;
}

double octree_sample(const Octree *octree, Vec3 point) {
    Cell cell = {.size = 1};
    double within[3], corners[8] = {0};
    for (int axis = 0; axis < 3; axis++) {
        cell.corner[axis] = (int)scalar_clamp(vec3_axis(point, axis), 0, octree->cells[axis] - 1);
        within[axis] = scalar_clamp(vec3_axis(point, axis) - cell.corner[axis], 0, 1);
    }
    octree_corners(octree, octree_find(octree, &cell), cell.corner, corners);
    for (int axis = 2; octree->overlap && axis >= 0; axis--)
        for (int i = 0; i < 1 << axis; i++)
            corners[i] = scalar_lerp(corners[i], corners[i + (1 << axis)], within[axis]);
    return corners[0];
}
