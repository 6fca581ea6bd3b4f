#include "physics/rigid/knocks.h"

#include <string.h>

// What a contact has not settled after so many turns in one substep is left to the solver, without a bounce.
enum { MOST_TURNS = 4, MOST_SWEEPS = 16, MOST_SHARINGS = 24 };

typedef struct KnockMark {
    uint8_t turns;
    bool queued, recorded;
    uint32_t record;
} KnockMark;

typedef struct KnockRecord {
    RigidHit hit;
    uint32_t contact, pair;
} KnockRecord;

typedef struct Party {
    int body, assembly;
    Mover *mover;
    double inverse_mass;
    Affine inverse_inertia;
    Vec3 velocity, spin;
} Party;

typedef struct KnockPoint {
    Vec3 arms[2], friction;
    double mass, sliding_mass, grip, impulse;
} KnockPoint;

typedef struct Knock {
    Party parties[2];
    Vec3 normal, drift;
    int count;
    KnockPoint points[FOOTPRINT_POINTS];
    double time, speed; // into the substep; of the fastest point
    int first;          // the point that meets first
} Knock;

static Vec3 lane_of(const Column *columns, uint32_t lane) {
    return (Vec3){columns[0][lane], columns[1][lane], columns[2][lane]};
}

static void read_velocities(Party *party) {
    party->velocity = vec3_from_float(party->mover->velocity);
    party->spin = vec3_from_float(party->mover->spin);
}

static Vec3 slip(const Knock *knock, const Vec3 arms[2]) {
    const Party *a = &knock->parties[0], *b = &knock->parties[1];
    return vec3_sub(vec3_add(vec3_sub(b->velocity, knock->drift), vec3_cross(b->spin, arms[1])),
                    vec3_add(a->velocity, vec3_cross(a->spin, arms[0])));
}

static void push(Knock *knock, const KnockPoint *point, Vec3 impulse) {
    for (int side = 0; side < 2; side++) {
        Party *party = &knock->parties[side];
        const Vec3 own = side ? impulse : rigid_negate(impulse);
        party->velocity = vec3_add_scaled(party->velocity, own, party->inverse_mass);
        party->spin =
            vec3_add(party->spin, affine_vector(&party->inverse_inertia, vec3_cross(point->arms[side], own)));
    }
}

static double gap_now(const Knock *knock, const KnockPoint *point, double gap, const Substep *substep) {
    for (int side = 0; side < 2; side++) {
        const Mover *mover = knock->parties[side].mover;
        const Vec3 moved = vec3_add(vec3_from_float(mover->moved),
                                    vec3_cross(vec3_from_float(mover->turned), point->arms[side]));
        gap += vec3_dot(moved, knock->normal) * (side ? 1 : -1);
    }
    return gap - vec3_dot(knock->drift, knock->normal) * substep->elapsed;
}

// Fails if nothing strikes in this substep. A contact that carries a load passes on only a bounce.
static bool begin(Knock *knock, uint32_t contact, const Linkage *linkage, const Substep *substep) {
    const Batch *batch = &substep->batches[contact / BATCH_WIDTH];
    const uint32_t lane = contact % BATCH_WIDTH;
    const Manifold *manifold = batch->manifolds[lane];
    for (int side = 0; side < 2; side++) {
        Party *party = &knock->parties[side];
        party->body = batch->bodies[side][lane];
        party->mover = &substep->movers[party->body];
        read_velocities(party);
    }
    knock->normal = lane_of(batch->normal, lane);
    knock->drift = batch->drifts ? lane_of(batch->drift, lane) : vec3_all(0);
    knock->count = manifold->count;
    knock->time = INFINITY;
    knock->speed = 0;
    double gaps[FOOTPRINT_POINTS], speeds[FOOTPRINT_POINTS];
    for (int k = 0; k < knock->count; k++) {
        const BatchPoint *from = &batch->points[k];
        KnockPoint *point = &knock->points[k];
        *point = (KnockPoint){{lane_of(from->arms[0], lane), lane_of(from->arms[1], lane)},
                              vec3_all(0),
                              from->mass[lane],
                              from->sliding_mass[lane],
                              manifold->friction};
        gaps[k] = gap_now(knock, point, from->gap[lane], substep);
        speeds[k] = vec3_dot(slip(knock, point->arms), knock->normal);
        if (speeds[k] > -substep->slow || gaps[k] + speeds[k] * substep->length > 0 ||
            (from->impulse[lane] > 0 && manifold->restitution == 0))
            continue;
        knock->speed = scalar_max(knock->speed, -speeds[k]);
        if (scalar_max(gaps[k], 0) / -speeds[k] < knock->time)
            knock->time = scalar_max(gaps[k], 0) / -speeds[k], knock->first = k;
    }
    if (knock->speed == 0)
        return false;
    // Points that meet within a quarter of a substep do so together, as when a box lands flat.
    for (int k = 0; k < knock->count; k++)
        if (gaps[k] + speeds[k] * knock->time > knock->speed * substep->length / 4)
            knock->points[k].mass = knock->points[k].sliding_mass = 0;
    for (int side = 0; side < 2; side++) {
        Party *party = &knock->parties[side];
        const Drive *drive = &substep->drives[party->body];
        party->inverse_mass = drive->inverse_mass;
        party->inverse_inertia = mover_inverse_inertia(drive);
        party->assembly = drive->inverse_mass > 0 ? linkage->assembly_of[party->body] : -1;
    }
    return true;
}

// These two return the largest change of speed that they made.
static double press(Knock *knock, double gained) {
    double largest = 0;
    for (KnockPoint *point = knock->points; point < knock->points + knock->count; point++) {
        if (point->mass == 0)
            continue;
        const double speed = vec3_dot(slip(knock, point->arms), knock->normal) + gained;
        const double change = scalar_max(-point->mass * speed, -point->impulse);
        point->impulse += change;
        push(knock, point, vec3_scale(knock->normal, change));
        largest = scalar_max(largest, fabs(change) / point->mass);
    }
    return largest;
}

static double rub(Knock *knock) {
    double largest = 0;
    for (KnockPoint *point = knock->points; point < knock->points + knock->count; point++) {
        if (point->sliding_mass == 0)
            continue;
        Vec3 velocity = slip(knock, point->arms);
        velocity = vec3_across(velocity, knock->normal);
        Vec3 now = vec3_add_scaled(point->friction, velocity, -point->sliding_mass);
        const double length = vec3_length(now), most = point->grip * point->impulse;
        now = length > most ? vec3_scale(now, most / length) : now;
        push(knock, point, vec3_sub(now, point->friction));
        largest = scalar_max(largest, vec3_distance(now, point->friction) / point->sliding_mass);
        point->friction = now;
    }
    return largest;
}

// Writes the velocities, and lets joints pass them on. Returns whether there are any.
static bool share(Knock *knock, const Linkage *linkage, const LinkMoment *moment) {
    Party *parties = knock->parties;
    for (int side = 0; side < 2; side++)
        if (parties[side].inverse_mass > 0) {
            parties[side].mover->velocity = vec3_to_float(parties[side].velocity);
            parties[side].mover->spin = vec3_to_float(parties[side].spin);
        }
    for (int side = 0; side < 2; side++)
        if (parties[side].assembly >= 0 && !(side && parties[0].assembly == parties[1].assembly))
            linkage_run(linkage, (size_t)parties[side].assembly, LINKS_SHARE, moment);
    read_velocities(&parties[0]);
    read_velocities(&parties[1]);
    return parties[0].assembly >= 0 || parties[1].assembly >= 0;
}

// The new velocity holds for the whole substep, so the start moves back by what it would add before the
// knock.
static void backdate(const Party *party, const Mover *before, double time, const Substep *substep) {
    const Vec3 move = vec3_scale(vec3_sub(vec3_from_float(before->velocity), party->velocity), time),
               turn = vec3_scale(vec3_sub(vec3_from_float(before->spin), party->spin), time);
    mover_add(&party->mover->moved, move);
    mover_add(&party->mover->turned, turn);
    Drive *drive = &substep->drives[party->body];
    const Quat change =
        quat_normalize(quat_multiply((Quat){turn.x / 2, turn.y / 2, turn.z / 2, 1}, mover_rotation(drive)));
    drive->change = vec3_to_float(quat_vector(change));
    drive->change_w = (float)change.w;
}

// By Poisson's rule: the impulse that stops the two is given again, times the restitution. Returns it all.
static double resolve(Knock *knock, double restitution, const Linkage *linkage, const LinkMoment *moment) {
    const Substep *substep = moment->substep;
    const Party *parties = knock->parties;
    const Mover before[] = {*parties[0].mover, *parties[1].mover};
    const Vec3 kick = vec3_sub(vec3_from_float(substep->drives[parties[1].body].kick),
                               vec3_from_float(substep->drives[parties[0].body].kick));
    const double gained = vec3_dot(kick, knock->normal) * knock->time / substep->length,
                 enough = 1e-3 * knock->speed;
    for (int round = 0; round < MOST_SHARINGS; round++) {
        int sweeps = 0;
        for (double change = INFINITY; change > enough && sweeps < MOST_SWEEPS; sweeps++) {
            change = press(knock, gained);
            change = scalar_max(change, rub(knock));
        }
        if (!share(knock, linkage, moment) || sweeps == 1)
            break;
    }
    double total = 0;
    for (KnockPoint *point = knock->points; point < knock->points + knock->count; point++) {
        push(knock, point, vec3_scale(knock->normal, restitution * point->impulse));
        point->impulse *= 1 + restitution;
        total += point->impulse;
    }
    for (int sweep = 0; restitution > 0 && sweep < MOST_SWEEPS && rub(knock) > enough; sweep++)
        ;
    share(knock, linkage, moment);
    for (int side = 0; side < 2; side++)
        if (parties[side].inverse_mass > 0 && parties[side].assembly < 0 && knock->time > 0)
            backdate(&parties[side], &before[side], knock->time, substep);
    return total;
}

static void record(Knocks *knocks, uint32_t contact, const Knock *knock, double impulse,
                   const LinkMoment *moment) {
    const Substep *substep = moment->substep;
    KnockMark *mark = &knocks->marks.items[contact];
    const Batch *batch = &substep->batches[contact / BATCH_WIDTH];
    if (mark->recorded) {
        knocks->records.items[mark->record].hit.impulse += impulse;
        return;
    }
    if (batch->points[knock->first].impulse[contact % BATCH_WIDTH] > 0) // they were touching already
        return;
    const Party *b = &knock->parties[1];
    Vec3 point =
        vec3_add(moment->world->bodies.items[b->body].state.pose.position, vec3_from_float(b->mover->moved));
    point = vec3_add_scaled(point, b->velocity, knock->time);
    for (int k = 0; k < knock->count && impulse > 0; k++)
        point = vec3_add_scaled(point, knock->points[k].arms[1], knock->points[k].impulse / impulse);
    mark->recorded = true;
    mark->record = (uint32_t)knocks->records.count;
    const RigidHit hit = {moment->tick->time + substep->elapsed + knock->time,
                          {knock->parties[0].body, b->body},
                          impulse,
                          knock->speed,
                          point,
                          knock->normal};
    ARRAY_PUSH(knocks->records, (KnockRecord){hit, contact, batch->pairs[contact % BATCH_WIDTH]});
}

static void index_contacts(Knocks *knocks, size_t batch_count, const LinkMoment *moment) {
    const size_t bodies = moment->world->bodies.count, count = batch_count * BATCH_WIDTH;
    uint32_t *starts = memset(ARRAY_RESERVE(knocks->starts, bodies + 2), 0, (bodies + 2) * sizeof *starts);
    memset(ARRAY_RESERVE(knocks->marks, count), 0, count * sizeof(KnockMark));
    ARRAY_RESERVE(knocks->contacts, 2 * count);
    for (int filling = 0; filling < 2; filling++) {
        for (uint32_t contact = 0; contact < count; contact++)
            for (int side = 0; side < 2; side++) {
                const int body =
                    moment->substep->batches[contact / BATCH_WIDTH].bodies[side][contact % BATCH_WIDTH];
                if ((size_t)body < bodies && filling)
                    knocks->contacts.items[starts[body + 1]++] = contact;
                else if ((size_t)body < bodies)
                    starts[body + 2]++;
            }
        for (size_t body = 0; !filling && body < bodies; body++)
            starts[body + 2] += starts[body + 1];
    }
    knocks->indexed = true;
}

static void enqueue(Knocks *knocks, uint32_t contact) {
    KnockMark *mark = &knocks->marks.items[contact];
    if (mark->queued || mark->turns == MOST_TURNS)
        return;
    mark->queued = true;
    ARRAY_PUSH(knocks->queue, contact);
}

void knocks_resolve(Knocks *knocks, size_t batch_count, const Linkage *linkage, const LinkMoment *moment) {
    const Batch *batches = moment->substep->batches;
    knocks->queue.count = 0;
    for (uint32_t i = 0; i < batch_count; i++)
        for (uint32_t lanes = batches[i].striking; lanes; lanes &= lanes - 1) {
            if (!knocks->indexed)
                index_contacts(knocks, batch_count, moment);
            enqueue(knocks, i * BATCH_WIDTH + (uint32_t)__builtin_ctz(lanes));
        }
    for (size_t i = 0; i < knocks->queue.count; i++) {
        const uint32_t contact = knocks->queue.items[i];
        knocks->marks.items[contact].queued = false;
        Knock knock;
        if (!begin(&knock, contact, linkage, moment->substep))
            continue;
        knocks->marks.items[contact].turns++;
        const double restitution =
            batches[contact / BATCH_WIDTH].manifolds[contact % BATCH_WIDTH]->restitution;
        record(knocks, contact, &knock, resolve(&knock, restitution, linkage, moment), moment);
        for (const Party *party = knock.parties; party < knock.parties + 2; party++)
            for (uint32_t k = knocks->starts.items[party->body];
                 party->inverse_mass > 0 && k < knocks->starts.items[party->body + 1]; k++)
                enqueue(knocks, knocks->contacts.items[k]);
    }
    for (size_t i = 0; i < knocks->queue.count; i++)
        knocks->marks.items[knocks->queue.items[i]].turns = 0;
}

static int compare_records(const void *a, const void *b) {
    const KnockRecord *p = a, *q = b;
    if (p->pair != q->pair)
        return p->pair < q->pair ? -1 : 1;
    return p->hit.time != q->hit.time ? (p->hit.time > q->hit.time) - (p->hit.time < q->hit.time)
                                      : (p->contact > q->contact) - (p->contact < q->contact);
}

static int compare_hits(const void *a, const void *b) {
    const RigidHit *p = a, *q = b;
    if (p->time != q->time)
        return p->time < q->time ? -1 : 1;
    return p->bodies[0] != q->bodies[0] ? p->bodies[0] - q->bodies[0] : p->bodies[1] - q->bodies[1];
}

void knocks_report(Knocks *knocks, const Batch *batches, RigidWorld *world) {
    KnockRecord *records = knocks->records.items;
    if (knocks->records.count)
        qsort(records, knocks->records.count, sizeof *records, compare_records);
    for (size_t i = 0; i < knocks->records.count; i++) {
        records[i].hit.impulse +=
            batches[records[i].contact / BATCH_WIDTH].total[records[i].contact % BATCH_WIDTH];
        if (i && records[i].pair == records[i - 1].pair)
            world->hits.items[world->hits.count - 1].impulse += records[i].hit.impulse;
        else
            ARRAY_PUSH(world->hits, records[i].hit);
    }
    if (world->hits.count)
        qsort(world->hits.items, world->hits.count, sizeof(RigidHit), compare_hits);
    knocks->records.count = 0;
    knocks->indexed = false;
}

void knocks_free(Knocks *knocks) {
    free(knocks->queue.items);
    free(knocks->marks.items);
    free(knocks->starts.items);
    free(knocks->contacts.items);
    free(knocks->records.items);
}
