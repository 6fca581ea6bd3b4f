// One pass of XPBD over batches of constraints (Macklin et al., "Small Steps in Physics Simulation", 2019).
// A constraint C of stiffness k moves each of its points by
//
//     -w grad C * k h^2 C / (1 + k h^2 sum(w |grad C|^2)),
//
// which is the implicit Euler step of that constraint alone, and so is stable for any k and substep h.
// With velocities in place of moves and dC/dt in place of C, the same step is a dashpot beside the spring.
// Neither changes the momentum or the angular momentum.
#include "math/lanes_math.h"
#include "physics/elastic/truss.h"

TrussProject LANES_NAME(truss_project_batches);

#define TINY 1e-36F
// Below this share of its volume a tetrahedron resists with so many times its shear modulus as well.
#define CRUSHED 0.35F
#define CRUSH_STIFFNESS 10.0F
// Past this shear the threads of a weave jam, and it resists with this share of its stretch modulus as well.
#define JAMMED 0.25F
#define JAM_STIFFNESS 0.1F

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define FOR_ROWS(k, first, count) _Pragma("GCC unroll 4") for (int k = first; (k) < (count); (k)++)

// LANES constraints, with their points.
typedef struct Element {
    Row *rows;
    int lane, count;
    bool damping;
    Floats3 slots[4];
    Floats gives[4];  // inverse masses
    Floats3 bases[4]; // from point 0, at the start of the tick
    Floats weight;    // times the scale
} Element;

LANES_INLINE Floats row(const Element *e, int number) {
    return vload(e->rows[number].values + e->lane);
}

LANES_INLINE Floats3 row3(const Element *e, int number) {
    return (Floats3){row(e, number), row(e, number + 1), row(e, number + 2)};
}

LANES_INLINE void element_read(Element *e, const Sweeping *sweeping) {
    FOR_ROWS (k, 0, e->count) {
        Records records;
        FOR_LANES (lane)
            records.at[lane] = sweeping->slots + (uint32_t)e->rows[k].points[e->lane + lane];
        const Floats4 slot = vread(&records, 0);
        e->slots[k] = slot.xyz;
        e->gives[k] = slot.w;
        if (k > 0)
            e->bases[k] = row3(e, ROW_EDGES(e->count) + 3 * (k - 1));
    }
    e->weight = row(e, ROW_WEIGHT(e->count)) * sweeping->scale;
}

LANES_INLINE void element_write(const Element *e, Quad *slots) {
    FOR_ROWS (k, 0, e->count) {
        void *records[LANES];
        FOR_LANES (lane)
            records[lane] = slots + (uint32_t)e->rows[k].points[e->lane + lane];
        vwrite(records, 0, e->slots[k], e->gives[k]);
    }
}

LANES_INLINE Floats3 change(const Element *e, int k) {
    return v3_sub(e->slots[k], e->slots[0]);
}

LANES_INLINE Floats3 edge(const Element *e, int k) {
    return e->damping ? e->bases[k] : v3_add(e->bases[k], change(e, k));
}

// Fills in the gradient at point 0, which balances the others. The push stands for so many substeps: it gives
// the velocity that one step of that length would.
LANES_INLINE void relax(Element *e, Floats3 *gradients, Floats value, Floats modulus, float substeps) {
    gradients[0] = v3_negate(gradients[1]);
    FOR_ROWS (k, 2, e->count)
        gradients[0] = v3_sub(gradients[0], gradients[k]);
    Floats give = {0}, rate = {0};
    FOR_ROWS (k, 0, e->count) {
        give += e->gives[k] * v3_dot(gradients[k], gradients[k]);
        if (k > 0)
            rate += v3_dot(gradients[k], change(e, k));
    }
    const Floats stiffness = e->weight * modulus * substeps;
    const Floats push = -(e->damping ? rate : value) * stiffness / (1 + stiffness * substeps * give);
    FOR_ROWS (k, 0, e->count)
        e->slots[k] = v3_add_scaled(e->slots[k], gradients[k], push * e->gives[k]);
}

// Where `beyond` is not 0, a second spring acts on that beside the first. Returns their joint modulus, and
// makes the value that of one spring with the same force.
LANES_INLINE Floats harden(Floats *value, float modulus, Floats beyond, float harder) {
    const Floats joint = modulus + vkeep(beyond != 0, vsplat(harder));
    *value = (modulus * *value + harder * beyond) / vmax(joint, vsplat(TINY));
    return joint;
}

LANES_INLINE void relax_spring(Element *e, const Moduli *moduli, bool brace) {
    const Floats3 span = edge(e, 1);
    const Floats squared = vmax(v3_dot(span, span), vsplat(TINY));
    // Errors are times the length, which saves a division.
    const Floats at_rest = row(e, ROW_REST(2)) * moduli->lengthening * vsqrt(squared);
    Floats error = squared - at_rest, stiffness = e->weight;
    if (brace)
        stiffness *= harden(&error, moduli->shear, vmax(error - JAMMED / 2 * at_rest, vsplat(0)),
                            JAM_STIFFNESS * moduli->stretch);
    else
        stiffness *= moduli->stretch;
    error = e->damping ? v3_dot(span, change(e, 1)) : error;
    const Floats3 push =
        v3_scale(span, error * stiffness / (squared * (1 + stiffness * (e->gives[0] + e->gives[1]))));
    e->slots[0] = v3_add_scaled(e->slots[0], push, e->gives[0]);
    e->slots[1] = v3_add_scaled(e->slots[1], push, -e->gives[1]);
}

LANES_INLINE void relax_bow(Element *e, float modulus) {
    const Floats3 bow = e->damping ? v3_add_scaled(change(e, 2), change(e, 1), vsplat(-2))
                                   : v3_add_scaled(edge(e, 2), edge(e, 1), vsplat(-2));
    // Only the part across the strand: a push along it would fight the springs, and brake a spin.
    const Floats3 chord = edge(e, 2);
    const Floats along = v3_dot(bow, chord) / vmax(v3_dot(chord, chord), vsplat(TINY));
    const Floats stiffness = e->weight * modulus, give = e->gives[0] + 4 * e->gives[1] + e->gives[2];
    const Floats3 push = v3_scale(v3_add_scaled(bow, chord, -along), -stiffness / (1 + stiffness * give));
    e->slots[0] = v3_add_scaled(e->slots[0], push, e->gives[0]);
    e->slots[1] = v3_add_scaled(e->slots[1], push, -2 * e->gives[1]);
    e->slots[2] = v3_add_scaled(e->slots[2], push, e->gives[2]);
}

// The gradients are those of Bridson et al., "Simulation of Clothing with Folds and Wrinkles", 2003.
LANES_INLINE void relax_hinge(Element *e, float modulus, int substeps) {
    const Floats3 axis = edge(e, 1), a = edge(e, 2), b = edge(e, 3);
    const Floats3 left = v3_cross(axis, a), right = v3_cross(b, axis);
    const Floats squared = vmax(v3_dot(axis, axis), vsplat(TINY)), length = vsqrt(squared);
    const Floats sliver = squared * squared * 1e-4F + TINY;
    Floats3 gradients[4];
    gradients[2] = v3_scale(left, length / vmax(v3_dot(left, left), sliver));
    gradients[3] = v3_scale(right, length / vmax(v3_dot(right, right), sliver));
    gradients[1] = v3_scale(
        v3_add_scaled(v3_scale(gradients[2], v3_dot(a, axis)), gradients[3], v3_dot(b, axis)), -1 / squared);
    Floats angle = vatan2(v3_dot(left, b) * length, v3_dot(left, right)) - row(e, ROW_REST(4));
    angle -= vkeep(vabs(angle) > PI_F, vflip(vsplat(2 * PI_F), angle));
    relax(e, gradients, angle, vsplat(modulus), (float)substeps);
}

LANES_INLINE Floats3 thread_of(const Element *e, int thread) {
    return v3_add_scaled(v3_scale(edge(e, 1), row(e, ROW_REST(3) + 2 * thread)), edge(e, 2),
                         row(e, ROW_REST(3) + 2 * thread + 1));
}

// The conditions of Baraff and Witkin, "Large Steps in Cloth Simulation", 1998.
LANES_INLINE void relax_patch(Element *e, const Moduli *moduli) {
    Floats3 gradients[4];
    const Floats3 u = thread_of(e, 0), v = thread_of(e, 1);
    FOR_ROWS (k, 1, 3)
        gradients[k] =
            v3_add_scaled(v3_scale(v, row(e, ROW_REST(3) + k - 1)), u, row(e, ROW_REST(3) + k + 1));
    Floats shear = v3_dot(u, v);
    const Floats modulus = harden(&shear, moduli->shear, shear - vclamp(shear, -JAMMED, JAMMED),
                                  JAM_STIFFNESS * moduli->stretch);
    relax(e, gradients, shear, modulus, 1);
    FOR_ROWS (thread, 0, 2) {
        const Floats3 along = thread_of(e, thread);
        const Floats length = vsqrt(vmax(v3_dot(along, along), vsplat(TINY))), inverse = 1 / length;
        FOR_ROWS (k, 1, 3)
            gradients[k] = v3_scale(along, row(e, ROW_REST(3) + 2 * thread + k - 1) * inverse);
        relax(e, gradients, length - 1, vsplat(moduli->stretch), 1);
    }
}

// The volume is signed, so a tetrahedron that is inside out is pushed back through.
LANES_INLINE void relax_volume(Element *e, const Moduli *moduli) {
    const Floats inverse = row(e, ROW_REST(4));
    Floats3 gradients[4];
    FOR_ROWS (k, 1, 4)
        gradients[k] = v3_scale(v3_cross(edge(e, k % 3 + 1), edge(e, (k + 1) % 3 + 1)), inverse);
    const Floats ratio = v3_dot(edge(e, 1), gradients[1]);
    Floats excess = ratio - 1;
    const Floats modulus =
        harden(&excess, moduli->bulk, vmin(ratio - CRUSHED, vsplat(0)), CRUSH_STIFFNESS * moduli->shear);
    relax(e, gradients, excess, modulus, 1);
}

LANES_INLINE Matrices rotation_of(Floats3 q, Floats w) {
    const Floats3 twice = v3_add(q, q), squares = v3_mul(q, twice), with_w = v3_scale(twice, w);
    const Floats xy = q.x * twice.y, xz = q.x * twice.z, yz = q.y * twice.z;
    return (Matrices){{1 - squares.y - squares.z, xy - with_w.z, xz + with_w.y},
                      {xy + with_w.z, 1 - squares.x - squares.z, yz - with_w.x},
                      {xz - with_w.y, yz + with_w.x, 1 - squares.x - squares.y}};
}

// One Newton step of the rotation towards the nearest to the deformation, which `m` is in its axes. It never
// becomes a reflection (after Müller et al., "A Robust Method to Extract the Rotational Part", 2016).
LANES_INLINE void turn_towards(Element *e, Floats3 q, Floats w, const Matrices *m) {
    const Floats3 skew = {m->z.y - m->y.z, m->x.z - m->z.x, m->y.x - m->x.y};
    const Floats size = vabs(m->x.x) + vabs(m->y.y) + vabs(m->z.z);
    const Floats3 half = v3_scale(skew, 0.75F / (vmax(size, v3_sum(v3_abs(skew))) + 1e-6F));
    const Floats3 turned = v3_add(v3_add_scaled(q, half, w), v3_cross(q, half));
    const Floats turned_w = w - v3_dot(q, half);
    const Floats inverse = 1 / vsqrt(v3_dot(turned, turned) + turned_w * turned_w);
    const Floats parts[] = {turned.x, turned.y, turned.z, turned_w};
    FOR_ROWS (k, 0, 4)
        vstore(e->rows[ROW_REST(4) + SOLID_ROTATION + k].values + e->lane, parts[k] * inverse);
}

// The energy is mu |F - R|^2, for the deformation F and its rotation R. The volume adds lambda (det F - 1)^2
// / 2 (Stomakhin et al., "Energetically Consistent Invertible Elasticity", 2012).
LANES_INLINE void relax_shape(Element *e, float modulus) {
    const int rotation_row = ROW_REST(4) + SOLID_ROTATION;
    const Floats3 q = row3(e, rotation_row), zero = {0};
    const Floats w = row(e, rotation_row + 3);
    const Matrices rotation = rotation_of(q, w);
    Floats3 shapes[4] = {zero};
    Matrices m = {zero, zero, zero};
    FOR_ROWS (k, 1, 4) {
        shapes[k] = row3(e, ROW_REST(4) + SOLID_GRADIENTS + 3 * (k - 1));
        shapes[0] = v3_sub(shapes[0], shapes[k]);
        const Floats3 local = v3_transform_transposed(&rotation, e->damping ? change(e, k) : edge(e, k));
        m = (Matrices){v3_add_scaled(m.x, shapes[k], local.x), v3_add_scaled(m.y, shapes[k], local.y),
                       v3_add_scaled(m.z, shapes[k], local.z)};
    }
    if (!e->damping)
        turn_towards(e, q, w, &m);
    const float one = e->damping ? 0 : 1;
    const Floats xy = (m.x.y + m.y.x) * 0.5F, xz = (m.x.z + m.z.x) * 0.5F, yz = (m.y.z + m.z.y) * 0.5F;
    const Matrices strain = {{m.x.x - one, xy, xz}, {xy, m.y.y - one, yz}, {xz, yz, m.z.z - one}};
    // Six constraints share one bound on their give, so that none overshoots.
    Floats give = {0};
    FOR_ROWS (k, 0, 4)
        give += e->gives[k] * v3_dot(shapes[k], shapes[k]);
    const Floats stiffness = e->weight * (2 * modulus), push = -stiffness / (1 + stiffness * give * 0.75F);
    FOR_ROWS (k, 0, 4)
        e->slots[k] = v3_add_scaled(e->slots[k], v3_transform(&rotation, v3_transform(&strain, shapes[k])),
                                    push * e->gives[k]);
}

LANES_INLINE void relax_element(Element *e, ConstraintKind kind, const Sweeping *sweeping) {
    const Moduli *moduli = &sweeping->moduli;
    switch (kind) {
    case CONSTRAINT_HINGE:
        relax_hinge(e, moduli->bend, sweeping->hinge_substeps);
        break;
    case CONSTRAINT_BOW:
        relax_bow(e, moduli->bend);
        break;
    case CONSTRAINT_BRACE:
        relax_spring(e, moduli, true);
        break;
    case CONSTRAINT_CELL:
        relax_volume(e, moduli);
        break;
    case CONSTRAINT_SOLID:
        relax_shape(e, moduli->shear);
        relax_volume(e, moduli);
        break;
    case CONSTRAINT_PATCH:
        relax_patch(e, moduli);
        break;
    case CONSTRAINT_SPRING:
        relax_spring(e, moduli, false);
        break;
    }
}

LANES_INLINE void sweep(ConstraintKind kind, int points, bool damping, Row *rows, size_t batches,
                        int row_count, const Sweeping *shared) {
    const Sweeping sweeping = *shared; // the stores might otherwise be thought to change it
    for (size_t batch = 0; batch < batches; batch++) {
        for (int lane = 0; lane < BATCH; lane += LANES) {
            Element e;
            e.rows = rows + batch * row_count;
            e.lane = lane;
            e.count = points;
            e.damping = damping;
            element_read(&e, &sweeping);
            relax_element(&e, kind, &sweeping);
            element_write(&e, sweeping.slots);
        }
    }
}

// Each kind and use gets a loop of its own, in which all choices are already made.
#define SWEEP(name, points)                                                                                  \
    case CONSTRAINT_##name:                                                                                  \
        if (sweeping->damping)                                                                               \
            sweep(CONSTRAINT_##name, points, true, rows, batches, row_count, sweeping);                      \
        else                                                                                                 \
            sweep(CONSTRAINT_##name, points, false, rows, batches, row_count, sweeping);                     \
        break;

void LANES_NAME(truss_project_batches)(ConstraintKind kind, Row *rows, size_t batches, int row_count,
                                       const Sweeping *sweeping) {
    switch (kind) {
        SWEEP(HINGE, 4)
        SWEEP(BOW, 3)
        SWEEP(BRACE, 2)
        SWEEP(CELL, 4)
        SWEEP(SOLID, 4)
        SWEEP(PATCH, 3)
        SWEEP(SPRING, 2)
    }
}
