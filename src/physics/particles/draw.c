// Particles as balls, as curves where they leave trails, as copies of an object, or as one liquid surface.
#include "math/quat.h"
#include "physics/blobs.h"
#include "physics/frame.h"
#include "physics/particles/swarm.h"

// The time in which what has landed settles flat.
static const double SETTLING = 0.25;
// Metaballs get coarser cells past this many, which keeps their triangles near ten million.
enum { MOST_FINE_METABALLS = 40000 };

typedef struct Drawing {
    const Swarm *swarm;
    const Moment *moment;
    const ParticlesParams *params;
    double start; // of the last tick
    Geometry *geometry;
    const Species *species; // in hand
} Drawing;

// A particle as it shows.
typedef struct Look {
    Vec3 position, velocity, color, stretch;
    double radius, opacity;
    Lifetime lifetime;
} Look;

// Of a list of numbers or of colours, each `width` doubles wide.
static double ramp(const List *stops, size_t width, size_t component, double share) {
    if (!stops->count)
        return 1;
    const double *values = (const double *)stops->items + component,
                 place = share * (double)(stops->count - 1);
    const size_t low = (size_t)place, high = low + 1 < stops->count ? low + 1 : low;
    return scalar_lerp(values[low * width], values[high * width], place - (double)low);
}

// One that has died is shown as it was at its death.
static Look look_of(const Drawing *drawing, const Particle *particle) {
    const Species *species = drawing->species;
    const Moment *moment = drawing->moment;
    const double death = particle_death(particle), time = scalar_min(moment->time, death);
    const double start =
        drawing->start +
        moment->step * scalar_min(ceil((death - TIME_SLACK - drawing->start) / moment->step) - 1, 0);
    const double age = scalar_max(time - particle->birth, 0),
                 share = scalar_clamp(age / particle->life, 0, 1);
    const OverLife *over = &species->over_life;
    Look look = {.position =
                     particle_position(particle, start, moment->step,
                                       time < moment->time ? (time - start) / moment->step : moment->share),
                 .velocity = vec3_from_float(particle->velocity),
                 .color = vec3_mul(particle_unpack_color(particle->color),
                                   (Vec3){ramp(&over->color, 3, 0, share), ramp(&over->color, 3, 1, share),
                                          ramp(&over->color, 3, 2, share)}),
                 .radius = particle->radius * ramp(&over->radius, 1, 0, share),
                 .opacity = species->opacity * ramp(&over->opacity, 1, 0, share),
                 .lifetime = {(float)-age, (float)(death - moment->time)}};
    look.stretch = vec3_scale(look.velocity, -scalar_min(species->stretch, age));
    return look;
}

static size_t add_vertex(Geometry *geometry, const Look *look) {
    const size_t vertex = geometry->mesh.vertex_count++;
    geometry->mesh.positions[vertex] = vec3_to_float(look->position);
    geometry->mesh.colors[vertex] = vec3_to_float(look->color);
    geometry->velocities[vertex] = vec3_to_float(look->velocity);
    geometry->radii[vertex] = (float)look->radius;
    if (geometry->opacities)
        geometry->opacities[vertex] = (float)look->opacity;
    return vertex;
}

static void add_ball(const Drawing *drawing, const Particle *particle) {
    Geometry *geometry = drawing->geometry;
    const Look look = look_of(drawing, particle);
    const size_t vertex = add_vertex(geometry, &look);
    geometry->ids[vertex] = particle->id;
    geometry->lifetimes[vertex] = look.lifetime;
    if (geometry->stretches)
        geometry->stretches[vertex] = vec3_to_float(look.stretch);
}

static void extend_curve(Geometry *geometry, const Look *look) {
    geometry->segments[geometry->segment_count++] = (uint32_t)add_vertex(geometry, look) - 1;
}

// The look of a trail at the part that was laid down `ago`.
static Look trail_look(const Drawing *drawing, const Look *head, Vec3 position, double ago) {
    const double left = scalar_clamp(1 - ago / drawing->species->trail, 0, 1);
    return (Look){position, .color = head->color, .radius = head->radius * (0.25 + 0.75 * left),
                  .opacity = head->opacity * left};
}

static void add_trail(const Drawing *drawing, const Kind *kind, size_t index) {
    const Particle *particle = &kind->particles.items[index];
    const double now = drawing->moment->time,
                 tail = scalar_max(now - drawing->species->trail, particle->birth);
    const double interval = (double)kind->trail_stride * drawing->moment->step,
                 origin = drawing->swarm->start_time;
    const Look head = look_of(drawing, particle);
    double time = scalar_min(now, particle_death(particle));
    Look look = trail_look(drawing, &head, head.position, now - time);
    look.velocity = time < now ? vec3_all(0) : head.velocity;
    add_vertex(drawing->geometry, &look);
    const int64_t newest = (int64_t)scalar_max(ceil((time - origin) / interval - 1e-3) - 1, 0);
    for (int64_t sample = newest; sample >= 0 && sample > newest - TRAIL_SAMPLES; sample--) {
        const double taken = scalar_max(origin + (double)sample * interval, particle->birth);
        Vec3 position = vec3_from_float(kind->trails.items[index].samples[sample % TRAIL_SAMPLES]);
        if (taken < tail)
            position = vec3_lerp(look.position, position, scalar_clamp((time - tail) / (time - taken), 0, 1));
        time = scalar_max(taken, tail);
        look = trail_look(drawing, &head, position, now - time);
        extend_curve(drawing->geometry, &look);
        if (taken <= tail)
            break;
    }
}

static void add_curve(const Drawing *drawing, const Kind *kind, size_t index) {
    if (kind->trail_stride) {
        add_trail(drawing, kind, index);
        return;
    }
    Look look = look_of(drawing, &kind->particles.items[index]);
    add_vertex(drawing->geometry, &look);
    look.position = vec3_add(look.position, look.stretch);
    extend_curve(drawing->geometry, &look);
}

// Its +Y faces the camera, and its -Z, where a quad has the top of its image, points up or along its motion.
static Affine billboard_axes(const Drawing *drawing, const Look *look, double angle) {
    const Affine *camera = &drawing->moment->world_from_camera;
    const Vec3 front = vec3_normalize(vec3_sub(camera->origin, look->position));
    const bool streaks = drawing->params->orient == ORIENT_VELOCITY || drawing->species->stretch > 0;
    Vec3 right = vec3_normalize(vec3_cross(streaks ? look->velocity : camera->y, front));
    if (vec3_dot(right, right) == 0)
        right = vec3_normalize(camera->x);
    if (!streaks)
        right = quat_rotate(quat_from_turn(vec3_scale(front, angle)), right);
    return (Affine){right, front, vec3_cross(right, front)};
}

static Affine copy_axes(const Drawing *drawing, const Particle *particle, const Look *look) {
    const ParticlesParams *params = drawing->params;
    Random random = swarm_random(drawing->swarm, STREAM_TURN, particle->id);
    const double age = -look->lifetime.birth, airborne = scalar_min(age, particle->landed);
    const double phase = random_between(&random, 0, 2 * PI), pace = random_between(&random, 0.5, 1.5);
    const double turned = scalar_radians(params->spin) * airborne;
    if (particles_draw_as(params) == DRAW_BILLBOARDS)
        return billboard_axes(
            drawing, look,
            params->orient == ORIENT_RANDOM ? phase + turned * (particle->id % 2 ? pace : -pace) : turned);
    Quat turn = quat_from_turn((Vec3){0, turned, 0});
    if (params->orient == ORIENT_VELOCITY || drawing->species->stretch > 0) {
        const Affine heading = frame_of_heading(look->velocity, (Vec3){0, 1, 0});
        turn = quat_multiply(quat_from_affine(&heading), quat_from_turn((Vec3){0, 0, turned}));
    } else if (params->orient == ORIENT_RANDOM) {
        const Vec3 up = random_direction(&random), axis = random_direction(&random);
        turn = quat_multiply(quat_between((Vec3){0, 1, 0}, up), quat_from_turn((Vec3){0, phase, 0}));
        turn = quat_multiply(quat_from_turn(vec3_scale(axis, turned * pace)), turn);
        if (age > airborne) {
            const Vec3 top = quat_rotate(turn, (Vec3){0, 1, 0});
            const Quat flat = quat_multiply(
                quat_between(top, (Vec3){0.15 * top.x, copysign(1, top.y), 0.15 * top.z}), turn);
            turn = quat_slerp(turn, flat, scalar_min((age - airborne) / SETTLING, 1));
        }
    }
    return quat_to_affine(turn, vec3_all(1), vec3_all(0));
}

static void add_copy(const Drawing *drawing, const Particle *particle) {
    Geometry *geometry = drawing->geometry;
    const Look look = look_of(drawing, particle);
    const bool billboard = particles_draw_as(drawing->params) == DRAW_BILLBOARDS;
    const double unit = billboard ? 1 : drawing->swarm->nominal_radius,
                 scale = unit > 0 ? look.radius / unit : 1;
    const double longer = look.radius > 0 ? 1 + vec3_length(look.stretch) / (2 * look.radius) : 1;
    const Affine axes = copy_axes(drawing, particle, &look);
    geometry->copy_states[geometry->copies.count] =
        (CopyState){particle->id, vec3_to_float(look.velocity), look.lifetime, vec3_to_float(look.color),
                    (float)look.opacity};
    ARRAY_PUSH(geometry->copies, (Affine){vec3_scale(axes.x, scale), vec3_scale(axes.y, scale),
                                          vec3_scale(axes.z, scale * longer),
                                          vec3_add_scaled(look.position, look.stretch, 0.5)});
}

static bool shows(const Particle *particle, const Species *species, double time) {
    return particle->birth <= time + TIME_SLACK &&
           time + TIME_SLACK < particle_death(particle) + species->trail;
}

static void make_room(const Drawing *drawing, DrawAs as) {
    const Swarm *swarm = drawing->swarm;
    size_t count = 0, trail_count = 0;
    bool curves = false, fades = false, stretches = false;
    for (size_t k = 0; k < swarm->kind_count; k++) {
        const Species *species = particles_species(drawing->params, k);
        for (size_t i = 0; i < swarm->kinds[k].particles.count; i++) {
            const bool shown = shows(&swarm->kinds[k].particles.items[i], species, drawing->moment->time);
            count += shown;
            trail_count += shown && species->trail > 0;
        }
        curves |= species->trail > 0;
        fades |= species->trail > 0 || species->opacity < 1 || species->over_life.opacity.count;
        stretches |= species->stretch > 0;
    }
    Geometry *geometry = drawing->geometry;
    if (as == DRAW_COPIES || as == DRAW_BILLBOARDS) {
        geometry->copy_states = memory_zeroed(count, sizeof(CopyState));
        return;
    }
    const size_t vertices = curves ? 2 * count + trail_count * TRAIL_SAMPLES : count;
    *geometry = (Geometry){.kind = GEOMETRY_POINTS,
                           .mesh = {.positions = memory_zeroed(vertices, sizeof(Float3)),
                                    .colors = memory_zeroed(vertices, sizeof(Float3))},
                           .radii = memory_zeroed(vertices, sizeof(float)),
                           .velocities = memory_zeroed(vertices, sizeof(Float3)),
                           .opacities = fades ? memory_zeroed(vertices, sizeof(float)) : NULL};
    if (curves) {
        geometry->segments = memory_zeroed(vertices, sizeof(uint32_t));
        return;
    }
    geometry->ids = memory_zeroed(count, sizeof(uint32_t));
    geometry->lifetimes = memory_zeroed(count, sizeof(Lifetime));
    geometry->stretches = stretches ? memory_zeroed(count, sizeof(Float3)) : NULL;
}

void swarm_draw(const void *simulator, const Moment *moment, Geometry *geometry) {
    const Swarm *swarm = simulator;
    Drawing drawing = {swarm, moment, moment->values, moment->time - moment->share * moment->step, geometry};
    const DrawAs as = particles_draw_as(drawing.params);
    make_room(&drawing, as);
    for (size_t k = 0; k < swarm->kind_count; k++) {
        const Kind *kind = &swarm->kinds[k];
        drawing.species = particles_species(drawing.params, k);
        for (size_t i = 0; i < kind->particles.count; i++) {
            const Particle *particle = &kind->particles.items[i];
            if (!shows(particle, drawing.species, moment->time))
                continue;
            if (geometry->copy_states)
                add_copy(&drawing, particle);
            else if (geometry->segments)
                add_curve(&drawing, kind, i);
            else
                add_ball(&drawing, particle);
        }
    }
    if (as == DRAW_METABALLS) {
        Geometry balls = *geometry;
        const double coarseness = sqrt(scalar_max((double)balls.mesh.vertex_count / MOST_FINE_METABALLS, 1));
        *geometry =
            blobs_surface(&balls, scalar_max(0.6 * swarm->nominal_radius * coarseness, 1e-9), moment->pool);
        geometry_free(&balls);
    }
}
