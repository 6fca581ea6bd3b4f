// Births. Each has its own time within the tick, so that a stream is even however long the ticks are.
#include "math/quat.h"
#include "math/running_sums.h"
#include "physics/particles/swarm.h"
#include "physics/shell.h"

enum { MOST_VOLUME_TRIES = 1000, COLOR_BITS = 9, COLOR_BIAS = 15 };
// A rate that varies takes a new value this often.
static const double RATE_INTERVAL = 0.1;

uint32_t particle_pack_color(Vec3 color) {
    int exponent = 0;
    frexp(vec3_largest(color) * (1 + 1.0 / 512), &exponent);
    exponent = (int)scalar_clamp(exponent, -COLOR_BIAS, 31 - COLOR_BIAS);
    uint32_t packed = (uint32_t)(exponent + COLOR_BIAS);
    for (int axis = 0; axis < 3; axis++)
        packed = packed << COLOR_BITS |
                 (uint32_t)scalar_clamp(ldexp(vec3_axis(color, axis), COLOR_BITS - exponent) + 0.5, 0, 511);
    return packed;
}

Vec3 particle_unpack_color(uint32_t packed) {
    const double unit = (double)(1U << (packed >> 3 * COLOR_BITS)) / (1 << (COLOR_BIAS + COLOR_BITS));
    return vec3_scale((Vec3){packed >> 2 * COLOR_BITS & 511, packed >> COLOR_BITS & 511, packed & 511}, unit);
}

static double piece_weight(Swarm *swarm, const Collider *piece, EmitFrom from) {
    const Mesh *mesh = &piece->shell->mesh;
    double area = 0;
    for (size_t i = 0; i < mesh->triangle_count; i++) {
        area += vec3_length(mesh_face_vector(mesh, i)) / 2;
        ARRAY_PUSH(swarm->triangle_sums, area);
    }
    if (bounds_is_empty(piece->bounds))
        return 0;
    return from == EMIT_SURFACE    ? area
           : from == EMIT_VERTICES ? (double)mesh->vertex_count
           : piece->shell->closed  ? mesh_volume(mesh)
                                   : 0;
}

static void weigh_emitter(Swarm *swarm, EmitFrom from) {
    const Prop *emitter = swarm->emitter;
    uint64_t revision = 1;
    for (size_t i = 0; i < emitter->piece_count; i++)
        revision =
            hash_combine(revision, (uintptr_t)emitter->pieces[i].shell + emitter->pieces[i].shell->revision);
    if (revision == swarm->summed_revision)
        return;
    swarm->summed_revision = revision;
    swarm->piece_sums.count = swarm->triangle_sums.count = swarm->first_triangles.count = 0;
    swarm->emitter_area = 0;
    double sum = 0;
    for (size_t i = 0; i < emitter->piece_count; i++) {
        const size_t first = swarm->triangle_sums.count;
        ARRAY_PUSH(swarm->first_triangles, first);
        sum += scalar_max(piece_weight(swarm, &emitter->pieces[i], from), 0);
        ARRAY_PUSH(swarm->piece_sums, sum);
        if (swarm->triangle_sums.count > first)
            swarm->emitter_area += swarm->triangle_sums.items[swarm->triangle_sums.count - 1];
    }
}

bool swarm_check_emitter(Swarm *swarm, const ParticlesParams *params, Complaint *complaint) {
    const Prop *emitter = swarm->emitter;
    bool closed = false;
    for (size_t i = 0; i < emitter->piece_count; i++) {
        if (emitter->pieces[i].kind == COLLIDER_PLANE)
            return param_complain(complaint, "emitter", "is an endless plane; use a quad or a disk");
        closed |= emitter->pieces[i].shell->closed || !emitter->pieces[i].shell->mesh.triangle_count;
    }
    if (params->emit_from == EMIT_VOLUME && !closed)
        return param_complain(
            complaint, "emit_from",
            "the emitter has no inside; make it a closed shape, or emit from its \"surface\"");
    if (params->screen_rate > 0 && !emitter->piece_count)
        return param_complain(
            complaint, "screen_rate",
            "a point covers none of the picture; give the emitter a shape, or use \"rate\"");
    return true;
}

// Where a particle starts.
typedef struct Origin {
    Vec3 position, velocity; // the second is of the emitter or the parent
    Vec3 outward;            // the direction of `speed`
    Quat turn;               // of `velocity`
    Vec3 color;
    double time;
} Origin;

// A point of a piece in its frame: at the birth, and at the two ends of the tick.
typedef struct Site {
    Vec3 now, early, late, outward;
} Site;

static Site site_on_triangle(const Shell *shell, uint32_t triangle, const double weights[3], double share) {
    Vec3 early[3], late[3];
    shell_triangle(shell, triangle, 0, early);
    shell_triangle(shell, triangle, 1, late);
    Site site = {0};
    for (int k = 0; k < 3; k++) {
        site.early = vec3_add_scaled(site.early, early[k], weights[k]);
        site.late = vec3_add_scaled(site.late, late[k], weights[k]);
        if (shell->mesh.normals)
            site.outward = vec3_add_scaled(
                site.outward,
                vec3_from_float(shell->mesh.normals[shell->mesh.triangles[triangle].corners[k]]), weights[k]);
    }
    site.outward =
        vec3_normalize(shell->mesh.normals ? site.outward : mesh_face_vector(&shell->mesh, triangle));
    site.now = vec3_lerp(site.early, site.late, share);
    return site;
}

static Site site_on_surface(const Swarm *swarm, size_t index, double share, Random *random) {
    const Collider *piece = &swarm->emitter->pieces[index];
    if (piece->kind == COLLIDER_SPHERE) {
        const Vec3 outward = random_direction(random), point = vec3_scale(outward, piece->half_size.x);
        return (Site){point, point, point, outward};
    }
    const size_t triangle =
        running_sums_pick(swarm->triangle_sums.items + swarm->first_triangles.items[index],
                          piece->shell->mesh.triangle_count, random_unit(random));
    const double root = sqrt(random_unit(random)), along = random_unit(random);
    return site_on_triangle(piece->shell, (uint32_t)triangle,
                            (const double[]){1 - root, root * along, root * (1 - along)}, share);
}

static Site site_at_vertex(const Shell *shell, double share, Random *random) {
    const Mesh *mesh = &shell->mesh;
    const uint32_t vertex =
        random_below(random, (uint32_t)(mesh->source_count ? mesh->source_count : mesh->vertex_count));
    const Vec3 late = vec3_from_float(mesh->positions[vertex]),
               early = shell->earlier ? vec3_from_float(shell->earlier[vertex]) : late;
    return (Site){vec3_lerp(early, late, share), early, late,
                  mesh->normals ? vec3_from_float(mesh->normals[vertex])
                                : vec3_normalize(vec3_sub(late, bounds_center(shell->bounds)))};
}

// A shape too thin to hit gets a point of its surface.
static Site site_in_volume(const Swarm *swarm, size_t index, const Affine *frame, double share,
                           Random *random) {
    const Collider *piece = &swarm->emitter->pieces[index];
    const Bounds bounds = piece->shell->bounds;
    for (int tries = 0; tries < MOST_VOLUME_TRIES; tries++) {
        const Vec3 offset = vec3_mul(random_in_cube(random, 0.5), bounds_size(bounds)),
                   point = vec3_add(bounds_center(bounds), offset);
        Touch touch;
        if (piece->kind == COLLIDER_MESH
                ? shell_contains(piece->shell, point, share)
                : collider_nearest(piece, affine_point(frame, point), share, 0, &touch))
            return (Site){point, point, point, vec3_normalize(offset)};
    }
    return site_on_surface(swarm, index, share, random);
}

static Origin emitter_origin(const Swarm *swarm, const Tick *tick, double time, Random *random) {
    const EmitFrom from = (EmitFrom)((const ParticlesParams *)tick->values)->emit_from;
    const double share = tick->step > 0 ? scalar_clamp((time - tick->time) / tick->step, 0, 1) : 1;
    const Passage *passage = &swarm->emitter->frame;
    Affine frame = passage_at(passage, share);
    Origin origin = {.turn = quat_from_affine(&frame), .color = vec3_all(1), .time = time};
    Site site = {0};
    if (swarm->piece_sums.count && swarm->piece_sums.items[swarm->piece_sums.count - 1] > 0) {
        const size_t index =
            running_sums_pick(swarm->piece_sums.items, swarm->piece_sums.count, random_unit(random));
        passage = &swarm->emitter->pieces[index].frame;
        frame = passage_at(passage, share);
        site = from == EMIT_SURFACE  ? site_on_surface(swarm, index, share, random)
               : from == EMIT_VOLUME ? site_in_volume(swarm, index, &frame, share, random)
                                     : site_at_vertex(swarm->emitter->pieces[index].shell, share, random);
        origin.outward = affine_vector(&frame, site.outward);
    } else {
        origin.outward = random_direction(random);
    }
    origin.position = affine_point(&frame, site.now);
    if (from == EMIT_SURFACE &&
        swarm->emitter->piece_count) // clear of the surface, should that be a collider
        origin.position =
            vec3_add_scaled(origin.position, origin.outward, 4e-7 * (vec3_length(origin.position) + 1e-3));
    if (tick->step > 0)
        origin.velocity = vec3_scale(
            vec3_sub(affine_point(&passage->after, site.late), affine_point(&passage->before, site.early)),
            1 / tick->step);
    return origin;
}

// Evenly over the cap of directions within an angle of the velocity's own.
static Vec3 scatter(Vec3 velocity, double degrees, Random *random) {
    const double speed = vec3_length(velocity);
    if (degrees == 0 || speed == 0)
        return velocity;
    double sine, cosine;
    scalar_sincos_degrees(degrees, &sine, &cosine);
    const double along = random_between(random, cosine, 1),
                 across = speed * sqrt(scalar_max(1 - along * along, 0));
    scalar_sincos_degrees(random_between(random, 0, 360), &sine, &cosine);
    const Vec3 u = vec3_perpendicular(velocity), v = vec3_scale(vec3_cross(velocity, u), 1 / speed);
    return vec3_add_scaled(vec3_add_scaled(vec3_scale(velocity, along), u, across * cosine), v,
                           across * sine);
}

static void add_particle(Swarm *swarm, Kind *kind, const Species *species, const Origin *origin,
                         Random *random) {
    Vec3 velocity =
        vec3_add_scaled(quat_rotate(origin->turn, species->velocity), origin->outward, species->speed);
    velocity = scatter(velocity, species->spread, random);
    velocity = vec3_add_scaled(vec3_scale(velocity, vary(random, 1, species->vary.speed)), origin->velocity,
                               species->inherit);
    Vec3 color = isnan(species->color.x) ? origin->color : species->color;
    if (species->colors.count)
        color = ((const Vec3 *)species->colors.items)[random_below(random, (uint32_t)species->colors.count)];
    Particle particle = {.position = vec3_to_float(origin->position),
                         .velocity = vec3_to_float(velocity),
                         .birth = origin->time,
                         .id = swarm->next_id++,
                         .landed = INFINITY};
    particle.previous = particle.position;
    particle.color = particle_pack_color(vec3_scale(color, vary(random, 1, species->vary.color)));
    particle.life = (float)vary(random, species->life, species->vary.life);
    particle.radius = (float)vary(random, species->radius, species->vary.radius);
    ARRAY_PUSH(kind->particles, particle);
    if (kind->trail_stride) {
        Trail trail;
        for (int k = 0; k < TRAIL_SAMPLES; k++)
            trail.samples[k] = particle.position;
        ARRAY_PUSH(kind->trails, trail);
    }
}

bool swarm_has_room(const Swarm *swarm, double more, Error *error) {
    for (size_t k = 0; k < swarm->kind_count; k++)
        more += (double)(swarm->kinds[k].particles.count - swarm->kinds[k].spent);
    return more <= PARTICLES_MAX ||
           error_input(error,
                       "it would pass the limit of %d particles at once; lower the rates, counts or lives",
                       PARTICLES_MAX);
}

static void emit_one(Swarm *swarm, const Tick *tick, double time) {
    Random random = swarm_random(swarm, STREAM_BIRTH, swarm->next_id);
    const Origin origin = emitter_origin(swarm, tick, time, &random);
    add_particle(swarm, swarm->kinds, tick->values, &origin, &random);
}

static bool emit_stream(Swarm *swarm, const Tick *tick, Error *error) {
    const ParticlesParams *params = tick->values;
    double rate = particles_rate(params);
    if (params->screen_rate > 0) // a convex shape shows a quarter of its surface, on average over all sides
        rate += params->screen_rate *
                tick->screen_share(tick, swarm->emitter->frame.after.origin, swarm->emitter_area / 4);
    Random random = swarm_random(
        swarm, STREAM_RATE, (uint64_t)((tick->time - swarm->start_time + tick->step / 2) / RATE_INTERVAL));
    rate = vary(&random, rate, params->species.vary.rate);
    const double due = swarm->owed + rate * tick->step;
    if (!swarm_has_room(swarm, floor(due), error))
        return false;
    for (int i = 1; i <= (int)due; i++)
        emit_one(swarm, tick, tick->time + (i - swarm->owed) / rate);
    swarm->owed = due - floor(due);
    return true;
}

bool swarm_emit(Swarm *swarm, const Tick *tick, Error *error) {
    const ParticlesParams *params = tick->values;
    weigh_emitter(swarm, (EmitFrom)params->emit_from);
    for (size_t b = 0; b < params->bursts.count; b++) {
        const Burst *burst = (const Burst *)params->bursts.items + b;
        if (burst->t <= swarm->began || burst->t > swarm->ended)
            continue;
        Random random = swarm_random(swarm, STREAM_BURST, b);
        const double count =
            scalar_max(round(burst->count + burst->variance * random_between(&random, -1, 1)), 0);
        if (!swarm_has_room(swarm, count, error))
            return false;
        for (int i = 0; i < (int)count; i++)
            emit_one(swarm, tick, burst->t);
    }
    return tick->step == 0 || emit_stream(swarm, tick, error);
}

bool swarm_emit_children(Swarm *swarm, size_t kind, const Tick *tick, Error *error) {
    const ChildParams *child = particles_child(tick->values, kind);
    for (size_t e = 0; e < swarm->events.count; e++) {
        const Event *event = &swarm->events.items[e];
        if (event->kind != kind)
            continue;
        Random random =
            swarm_random(swarm, STREAM_RATE, hash_combine(swarm->next_id, (uint64_t)tick->index + (e << 32)));
        const double mean = child->when == CHILD_ON_LIFE ? 1 : child->count;
        const double varied = vary(&random, mean, child->species.vary.rate),
                     count = floor(varied + random_unit(&random));
        if (!swarm_has_room(swarm, count, error))
            return false;
        for (int i = 0; i < (int)count; i++) {
            random = swarm_random(swarm, STREAM_BIRTH, swarm->next_id);
            Origin origin = {event->position,
                             event->velocity,
                             random_direction(&random),
                             quat_identity(),
                             particle_unpack_color(event->color),
                             event->time};
            if (vec3_dot(origin.outward, event->normal) < 0)
                origin.outward = vec3_scale(origin.outward, -1);
            add_particle(swarm, &swarm->kinds[kind], &child->species, &origin, &random);
        }
    }
    return true;
}
