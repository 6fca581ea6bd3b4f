#include "physics/rigid/batch.h"

#include "math/lanes_vec.h"

typedef struct Side {
    Floats3 velocity, spin, moved, turned;
    Floats inverse_mass;
    Floats3 diagonal, products; // of the inverse inertia
} Side;

LANES_INLINE Floats3 load3(const Column *columns, int at) {
    return (Floats3){vload(columns[0] + at), vload(columns[1] + at), vload(columns[2] + at)};
}

LANES_INLINE void store3(Column *columns, int at, Floats3 values) {
    vstore(columns[0] + at, values.x);
    vstore(columns[1] + at, values.y);
    vstore(columns[2] + at, values.z);
}

LANES_INLINE Floats3 rotate(Floats4 q, Floats3 v) {
    const Floats3 twice = v3_scale(v3_cross(q.xyz, v), vsplat(2));
    return v3_add(v3_add_scaled(v, twice, q.w), v3_cross(q.xyz, twice));
}

LANES_INLINE Floats4 compose(Floats4 outer, Floats4 inner) {
    return (Floats4){
        v3_add_scaled(v3_add_scaled(v3_cross(outer.xyz, inner.xyz), inner.xyz, outer.w), outer.xyz, inner.w),
        outer.w * inner.w - v3_dot(outer.xyz, inner.xyz)};
}

LANES_INLINE Floats3 spin_of(const Side *side, Floats3 t) {
    const Floats3 d = side->diagonal, p = side->products;
    return (Floats3){d.x * t.x + p.z * t.y + p.y * t.z, p.z * t.x + d.y * t.y + p.x * t.z,
                     p.y * t.x + p.x * t.y + d.z * t.z};
}

LANES_INLINE Side load_side(const Substep *substep, const Batch *batch, int which, int at, bool placed) {
    const Records records = VRECORDS(substep->movers, vload_int(batch->bodies[which] + at));
    Side side = {vread(&records, offsetof(Mover, velocity)).xyz, vread(&records, offsetof(Mover, spin)).xyz,
                 .inverse_mass = vload(batch->inverse_mass[which] + at),
                 .diagonal = load3(batch->inverse_inertia[which], at),
                 .products = load3(batch->inverse_inertia[which] + 3, at)};
    if (placed) {
        side.moved = vread(&records, offsetof(Mover, moved)).xyz;
        side.turned = vread(&records, offsetof(Mover, turned)).xyz;
    }
    return side;
}

// What cannot move is shared with other threads, and must not be written.
LANES_INLINE void store_side(const Substep *substep, const Batch *batch, int which, int at,
                             const Side *side) {
    Mover spare;
    void *records[LANES];
    FOR_LANES (lane)
        records[lane] = batch->inverse_mass[which][at + lane] > 0
                            ? &substep->movers[batch->bodies[which][at + lane]]
                            : &spare;
    vwrite(records, offsetof(Mover, velocity), side->velocity, vsplat(0));
    vwrite(records, offsetof(Mover, spin), side->spin, vsplat(0));
}

LANES_INLINE void push(Side *side, Floats3 impulse, Floats3 torque) {
    side->velocity = v3_add_scaled(side->velocity, impulse, side->inverse_mass);
    side->spin = v3_add(side->spin, spin_of(side, torque));
}

LANES_INLINE void pull(Side *side, Floats3 impulse, Floats3 torque) {
    side->velocity = v3_sub(side->velocity, v3_scale(impulse, side->inverse_mass));
    side->spin = v3_sub(side->spin, spin_of(side, torque));
}

// Of B's point against A's.
LANES_INLINE Floats3 slip(const Side *a, const Side *b, Floats3 arm_a, Floats3 arm_b, Floats3 drift) {
    return v3_sub(v3_add(v3_sub(b->velocity, drift), v3_cross(b->spin, arm_b)),
                  v3_add(a->velocity, v3_cross(a->spin, arm_a)));
}

LANES_INLINE Floats3 limit_length(Floats3 v, Floats most) {
    const Floats squared = v3_dot(v, v);
    return v3_scale(v, vselect(squared > most * most, most / vsqrt(squared), vsplat(1)));
}

LANES_INLINE Floats inverse_or_zero(Floats values) {
    return vkeep(values > 0, 1 / values);
}

// The speed along v that an impulse along u gives through the turning of both.
LANES_INLINE Floats give(const Side *a, const Side *b, Floats3 arm_a, Floats3 arm_b, Floats3 u, Floats3 v) {
    return v3_dot(v3_cross(arm_a, v), spin_of(a, v3_cross(arm_a, u))) +
           v3_dot(v3_cross(arm_b, v), spin_of(b, v3_cross(arm_b, u)));
}

LANES_INLINE Mask will_strike(const Substep *substep, Floats gap, Floats speed, Floats impulse) {
    return (impulse == 0) & (speed < -substep->slow) & (gap + speed * substep->length < 0);
}

LANES_INLINE void note_striking(Batch *batch, int at, Mask striking) {
    batch->striking = (at ? batch->striking : 0) | vbits(striking) << at;
}

// What is skipped is the same for all lanes of a batch, whatever the instruction set.
static void survey(Batch *batch) {
    batch->point_count = batch->manifolds[0]->count;
    batch->rolls = batch->drifts = false;
    for (int lane = 0; lane < BATCH_WIDTH; lane++) {
        const Manifold *manifold = batch->manifolds[lane];
        batch->rolls |= manifold->rolling_arm > 0;
        batch->drifts |= manifold->drift.x != 0 || manifold->drift.y != 0 || manifold->drift.z != 0;
    }
}

static void prepare(const Substep *substep, Batch *batch, int at) {
    if (at == 0)
        survey(batch);
    Floats4 rotation = {0};
    for (int which = 1; which >= 0; which--) {
        const Records drives = VRECORDS(substep->drives, vload_int(batch->bodies[which] + at));
        const Floats4 inertia = vread(&drives, offsetof(Drive, inverse_inertia));
        vstore(batch->inverse_mass[which] + at, inertia.w);
        store3(batch->inverse_inertia[which], at, inertia.xyz);
        store3(batch->inverse_inertia[which] + 3, at, vread(&drives, offsetof(Drive, inverse_products)).xyz);
        rotation = which ? rotation : vread(&drives, offsetof(Drive, start));
    }
    const Side a = load_side(substep, batch, 0, at, false), b = load_side(substep, batch, 1, at, false);
    Records manifolds;
    FOR_LANES (lane)
        manifolds.at[lane] = batch->manifolds[at + lane];
    const Floats4 head = vread(&manifolds, offsetof(Manifold, normal)),
                  flow = vread(&manifolds, offsetof(Manifold, drift)),
                  rolling = vread(&manifolds, offsetof(Manifold, rolling)),
                  surface = vread(&manifolds, offsetof(Manifold, friction));
    const Floats3 normal = v3_normalize(rotate(rotation, head.xyz)), drift = rotate(rotation, flow.xyz);
    const Matrices basis = v3_basis(normal);
    store3(batch->normal, at, normal);
    vstore(batch->push_speed + at, flow.w);
    vstore(batch->total + at, vsplat(0));
    if (batch->drifts)
        store3(batch->drift, at, drift);
    if (batch->rolls) {
        store3(batch->rolling, at, rolling.xyz);
        vstore(batch->rolling_arm + at, rolling.w);
        // No eigenvalue is larger than the largest sum of a row.
        const Floats3 p = v3_abs(v3_add(a.products, b.products));
        const Floats3 rows =
            v3_add(v3_add(a.diagonal, b.diagonal), (Floats3){p.y + p.z, p.x + p.z, p.x + p.y});
        vstore(batch->rolling_mass + at, inverse_or_zero(v3_largest(rows)));
    }
    const Floats both = a.inverse_mass + b.inverse_mass;
    Mask striking = {0};
    for (int k = 0; k < batch->point_count; k++) {
        const size_t offset = offsetof(Manifold, points) + (size_t)k * sizeof(ContactPoint);
        const Floats4 on_a = vread(&manifolds, offset + offsetof(ContactPoint, on_a)),
                      impulses = vread(&manifolds, offset + offsetof(ContactPoint, friction));
        const Floats3 arm_a = rotate(rotation, on_a.xyz),
                      arm_b = rotate(rotation, vread(&manifolds, offset + offsetof(ContactPoint, on_b)).xyz);
        const Mask used = (Ints)head.w > k;
        BatchPoint *point = &batch->points[k];
        store3(point->arms[0], at, arm_a);
        store3(point->arms[1], at, arm_b);
        vstore(point->gap + at, on_a.w);
        vstore(point->mass + at,
               vkeep(used, inverse_or_zero(both + give(&a, &b, arm_a, arm_b, normal, normal))));
        // One mass for all directions, the least, so that friction ends up straight against the slip.
        const Floats xx = give(&a, &b, arm_a, arm_b, basis.x, basis.x),
                     yy = give(&a, &b, arm_a, arm_b, basis.y, basis.y),
                     xy = give(&a, &b, arm_a, arm_b, basis.x, basis.y), half = (xx - yy) * 0.5F;
        const Floats largest = vmax(vabs(half), vabs(xy)), unit = inverse_or_zero(largest);
        const Floats spread = largest * vsqrt((half * unit) * (half * unit) + (xy * unit) * (xy * unit));
        vstore(point->sliding_mass + at, vkeep(used, inverse_or_zero(both + (xx + yy) * 0.5F + spread)));
        const Floats3 velocity = slip(&a, &b, arm_a, arm_b, drift);
        const Floats speed = v3_dot(velocity, normal), sliding = v3_dot(velocity, velocity) - speed * speed;
        vstore(point->grip + at,
               vselect(sliding * 16 > substep->slow * substep->slow, surface.xyz.x, surface.xyz.y));
        vstore(point->impulse + at, impulses.w);
        store3(point->friction, at, v3_add_scaled(impulses.xyz, normal, -v3_dot(impulses.xyz, normal)));
        striking |= used & will_strike(substep, on_a.w, speed, impulses.w);
    }
    note_striking(batch, at, striking);
}

static void warm(const Substep *substep, const Batch *batch, int at) {
    Side a = load_side(substep, batch, 0, at, false), b = load_side(substep, batch, 1, at, false);
    const Floats3 normal = load3(batch->normal, at);
    Floats3 sum = {0}, torque_a = batch->rolls ? load3(batch->rolling, at) : sum, torque_b = torque_a;
    for (const BatchPoint *point = batch->points; point < batch->points + batch->point_count; point++) {
        const Floats3 impulse = v3_add_scaled(load3(point->friction, at), normal, vload(point->impulse + at));
        sum = v3_add(sum, impulse);
        torque_a = v3_add(torque_a, v3_cross(load3(point->arms[0], at), impulse));
        torque_b = v3_add(torque_b, v3_cross(load3(point->arms[1], at), impulse));
    }
    pull(&a, sum, torque_a);
    push(&b, sum, torque_b);
    store_side(substep, batch, 0, at, &a);
    store_side(substep, batch, 1, at, &b);
}

LANES_INLINE void resist_rolling(Batch *batch, int at, Side *a, Side *b, Floats load) {
    const Floats3 old = load3(batch->rolling, at);
    const Floats3 wanted = v3_add_scaled(old, v3_sub(a->spin, b->spin), vload(batch->rolling_mass + at));
    const Floats3 now = limit_length(wanted, load * vload(batch->rolling_arm + at)),
                  change = v3_sub(now, old);
    store3(batch->rolling, at, now);
    a->spin = v3_sub(a->spin, spin_of(a, change));
    b->spin = v3_add(b->spin, spin_of(b, change));
}

LANES_INLINE void rub(BatchPoint *point, int at, Side *a, Side *b, Floats3 normal, Floats3 drift) {
    const Floats3 arm_a = load3(point->arms[0], at), arm_b = load3(point->arms[1], at),
                  old = load3(point->friction, at);
    Floats3 velocity = slip(a, b, arm_a, arm_b, drift);
    velocity = v3_add_scaled(velocity, normal, -v3_dot(velocity, normal));
    const Floats3 now = limit_length(v3_add_scaled(old, velocity, -vload(point->sliding_mass + at)),
                                     vload(point->grip + at) * vload(point->impulse + at)),
                  change = v3_sub(now, old);
    store3(point->friction, at, now);
    pull(a, change, v3_cross(arm_a, change));
    push(b, change, v3_cross(arm_b, change));
}

LANES_INLINE void solve(const Substep *substep, Batch *batch, int at, bool relaxing) {
    Side a = load_side(substep, batch, 0, at, true), b = load_side(substep, batch, 1, at, true);
    const Floats3 normal = load3(batch->normal, at),
                  drift = batch->drifts ? load3(batch->drift, at) : (Floats3){0};
    const Floats rising = v3_dot(normal, drift), fastest = vload(batch->push_speed + at);
    const Floats lift = v3_dot(normal, v3_sub(b.moved, a.moved)) - rising * substep->elapsed;
    Floats load = {0};
    Mask striking = {0};
    for (int k = 0; k < batch->point_count; k++) {
        // The two passes take the points in opposite orders, so that neither side is favoured.
        BatchPoint *point = &batch->points[relaxing ? batch->point_count - 1 - k : k];
        const Floats3 lever_a = v3_cross(load3(point->arms[0], at), normal),
                      lever_b = v3_cross(load3(point->arms[1], at), normal);
        const Floats gap =
            vload(point->gap + at) + lift + (v3_dot(b.turned, lever_b) - v3_dot(a.turned, lever_a));
        const Floats speed = v3_dot(normal, v3_sub(b.velocity, a.velocity)) - rising +
                             (v3_dot(b.spin, lever_b) - v3_dot(a.spin, lever_a));
        const Floats old = vload(point->impulse + at), mass = vload(point->mass + at);
        // An open gap may close within the substep, and no faster.
        Floats now = old - mass * (speed + vmax(gap, vsplat(0)) * (1 / substep->length));

        if (relaxing) { // a knock is left for the next substep, in which it happens
            const Mask knock = will_strike(substep, gap, speed, old) & (mass > 0);
            striking |= knock;
            now = vkeep(~knock, now);
        } else {
            const Floats pushing = vmax(gap * substep->push_rate, -fastest);
            now = vselect(gap > 0, now,
                          old * substep->mass_scale - mass * substep->mass_scale * (speed + pushing));
        }
        now = vmax(now, vsplat(0));
        vstore(point->impulse + at, now);
        load += now;
        const Floats change = now - old;
        const Floats3 impulse = v3_scale(normal, change);
        pull(&a, impulse, v3_scale(lever_a, change));
        push(&b, impulse, v3_scale(lever_b, change));
    }
    if (relaxing) {
        for (int k = batch->point_count - 1; k >= 0; k--)
            rub(&batch->points[k], at, &a, &b, normal, drift);
        if (batch->rolls)
            resist_rolling(batch, at, &a, &b, load);
        note_striking(batch, at, striking);
        vstore(batch->total + at, vload(batch->total + at) + load);
    }
    store_side(substep, batch, 0, at, &a);
    store_side(substep, batch, 1, at, &b);
}

static void store(const Batch *batch, int at) {
    Manifold spare;
    void *manifolds[LANES];
    FOR_LANES (lane)
        manifolds[lane] = batch->manifolds[at + lane]->count ? batch->manifolds[at + lane] : &spare;
    if (batch->rolls)
        vwrite(manifolds, offsetof(Manifold, rolling), load3(batch->rolling, at),
               vload(batch->rolling_arm + at));
    for (int k = 0; k < batch->point_count; k++)
        vwrite(manifolds,
               offsetof(Manifold, points) + (size_t)k * sizeof(ContactPoint) +
                   offsetof(ContactPoint, friction),
               load3(batch->points[k].friction, at), vload(batch->points[k].impulse + at));
}

typedef struct Bodies {
    Records movers, drives;
    void *mover_targets[LANES], *drive_targets[LANES];
} Bodies;

LANES_INLINE void find_bodies(const Substep *substep, size_t first, Bodies *bodies) {
    FOR_LANES (lane) {
        bodies->movers.at[lane] = bodies->mover_targets[lane] = &substep->movers[first + (size_t)lane];
        bodies->drives.at[lane] = bodies->drive_targets[lane] = &substep->drives[first + (size_t)lane];
    }
}

static void kick(const Substep *substep, size_t first) {
    Bodies bodies;
    find_bodies(substep, first, &bodies);
    for (size_t k = 0; k < 2; k++) {
        const size_t offset = k ? offsetof(Mover, spin) : offsetof(Mover, velocity);
        const Floats4 gain = vread(&bodies.drives, k ? offsetof(Drive, spin_kick) : offsetof(Drive, kick));
        vwrite(bodies.mover_targets, offset,
               v3_add_scaled(gain.xyz, vread(&bodies.movers, offset).xyz, gain.w), vsplat(0));
    }
}

// Euler's equations by the implicit midpoint rule, with the turn that goes with it, which keeps both energy
// and angular momentum (Simo and Wong, 1991).
static void drift(const Substep *substep, size_t first) {
    Bodies bodies;
    find_bodies(substep, first, &bodies);
    const Floats length = vsplat(substep->length), half = length * 0.5F;
    const Floats flying = vread(&bodies.drives, offsetof(Drive, inverse_products)).w;
    const Floats3 mean = v3_add_scaled(vread(&bodies.movers, offsetof(Mover, velocity)).xyz,
                                       vread(&bodies.drives, offsetof(Drive, kick)).xyz, flying * -0.5F);
    vwrite(bodies.mover_targets, offsetof(Mover, moved),
           v3_add_scaled(vread(&bodies.movers, offsetof(Mover, moved)).xyz, mean, length), vsplat(0));

    const Floats3 spin = vread(&bodies.movers, offsetof(Mover, spin)).xyz;
    const Floats4 change = vread(&bodies.drives, offsetof(Drive, change)),
                  rotation = compose(change, vread(&bodies.drives, offsetof(Drive, start)));
    const Floats3 own = rotate((Floats4){rotation.xyz, -rotation.w}, spin);
    // The iteration needs a turn well below a radian, so a faster body precesses too slowly.
    const Floats span = half / vmax(v3_length(spin) * length * 4, vsplat(1));
    const Floats3 rates = v3_scale(vread(&bodies.drives, offsetof(Drive, gyroscopic)).xyz, span);
    Floats3 gained = {0};
    for (int k = 0; k < 4; k++) {
        const Floats3 w = v3_add(own, gained);
        gained = v3_mul(rates, (Floats3){w.y * w.z, w.z * w.x, w.x * w.y});
    }
    gained = rotate(rotation, gained);
    const Floats3 middle = v3_add(spin, gained), tangent = v3_scale(middle, half);
    const Floats squared = v3_dot(tangent, tangent),
                 stretch = 1 + squared * (1.0F / 3 + squared * (2.0F / 15));
    const Floats capped = vmin(stretch, vsplat(4)), scale = 1 / vsqrt(1 + squared * capped * capped);
    const Floats4 turn = {v3_scale(tangent, capped * scale), scale}, total = compose(turn, change);
    vwrite(bodies.drive_targets, offsetof(Drive, change), total.xyz, total.w);
    vwrite(bodies.mover_targets, offsetof(Mover, spin), v3_add(middle, rotate(turn, gained)), vsplat(0));
    vwrite(bodies.mover_targets, offsetof(Mover, turned),
           v3_add_scaled(vread(&bodies.movers, offsetof(Mover, turned)).xyz, middle, length), vsplat(0));
}

void LANES_NAME(rigid_batch_run)(const Substep *substep, Pass pass, size_t first, size_t end) {
    for (size_t i = first; i < end; i++)
        for (int at = 0; at < BATCH_WIDTH; at += LANES)
            switch (pass) {
            case PASS_PREPARE:
                prepare(substep, &substep->batches[i], at);
                break;
            case PASS_KICK:
                kick(substep, i * BATCH_WIDTH + (size_t)at);
                break;
            case PASS_WARM:
                warm(substep, &substep->batches[i], at);
                break;
            case PASS_SOLVE:
                solve(substep, &substep->batches[i], at, false);
                break;
            case PASS_DRIFT:
                drift(substep, i * BATCH_WIDTH + (size_t)at);
                break;
            case PASS_RELAX:
                solve(substep, &substep->batches[i], at, true);
                break;
            case PASS_STORE:
                store(&substep->batches[i], at);
                break;
            }
}
