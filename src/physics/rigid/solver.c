// A tick is a list of jobs in stages. Threads take the jobs in order, and wait only for earlier stages.
#include "physics/rigid/solver.h"

#include <sched.h>
#include <stdatomic.h>

enum {
    BATCHES_PER_JOB = 8,
    BODY_BATCHES_PER_JOB = 32,
    BATCHES_PER_THREAD = 96,
    LINKS_PER_BATCH = 2,
    SPINS = 200
};

// A contact's spring: its natural frequency in radians per substep, and its damping ratio.
// From about 1.5, one pass no longer keeps up with it, and a tall pyramid starts to shiver.
static const double CONTACT_FREQUENCY = 1.1, CONTACT_DAMPING = 3;

typedef enum { JOB_BATCHES, JOB_LINKS, JOB_KNOCKS } JobKind;

typedef struct Job {
    JobKind kind;
    int pass;   // a Pass or a LinkPass
    int passed; // substeps
    size_t first, end;
    size_t after; // so many jobs must be done before it starts
} Job;

typedef struct Shift {
    Solver *solver;
    LinkMoment moment;
    atomic_size_t taken, done;
} Shift;

// Under one gravity, small things happen faster, by the square root of their size.
static int count_substeps(const RigidWorld *world, double step) {
    const double longest = 1.0 / 960, full_size = 0.15;
    double sum = 0, count = 0;
    for (const RigidBody *body = world->bodies.items; body < world->bodies.items + world->bodies.count;
         body++)
        if (body->mass > 0)
            sum += scalar_clamp(sqrt(full_size / body->shape->thickness), 1, 4), count++;
    return (int)scalar_clamp(round(step / longest * (count > 0 ? sum / count : 1)), 2, 64);
}

void solver_start(Solver *solver, const RigidWorld *world, double step, Isa isa) {
    static BatchRun *const VERSIONS[] = ISA_VERSIONS(rigid_batch_run);
    solver->run = VERSIONS[isa];
    solver->substeps = count_substeps(world, step);
    solver->body_batches = world->bodies.count / BATCH_WIDTH + 1;
    const size_t count = solver->body_batches * BATCH_WIDTH;
    solver->movers = memory_aligned_zeroed(count, sizeof(Mover));
    solver->drives = memory_aligned_zeroed(count, sizeof(Drive));
    solver->inverse_inertia = memory_zeroed(count, sizeof(Vec3));
    for (size_t i = 0; i < count; i++)
        solver->drives[i].start_w = solver->drives[i].change_w = 1;
    linkage_start(&solver->linkage, world);
}

void solver_free(Solver *solver) {
    free(solver->movers);
    free(solver->drives);
    free(solver->inverse_inertia);
    free(solver->jobs.items);
    colouring_free(&solver->colouring);
    knocks_free(&solver->knocks);
    linkage_free(&solver->linkage);
}

// A pull on an anchor acts as a spring that turns its body back, which a substep can follow only if the body
// has enough inertia. The light links of a loaded chain get more (Andrews et al., "Geometric Stiffness for
// Real-time Constrained Multibody Dynamics", 2017). This leaves the least in each x.
static void find_least_inertia(Solver *solver, const RigidWorld *world, double length) {
    for (size_t i = 0; i < world->bodies.count; i++)
        solver->inverse_inertia[i].x = 0;
    for (size_t i = 0; i < world->joints.count; i++) {
        const RigidJoint *joint = &world->joints.items[i];
        const double *impulses = solver->linkage.states[i].impulses;
        const bool pivots =
            joint->kind == JOINT_BALL || joint->kind == JOINT_HINGE || joint->kind == JOINT_FIXED;
        const double pull = pivots ? vec3_length((Vec3){impulses[0], impulses[1], impulses[2]})
                            : joint->kind == JOINT_SLIDER ? 0
                                                          : fabs(impulses[0]);
        for (int side = 0; side < 2; side++)
            solver->inverse_inertia[joint->bodies[side]].x +=
                3 * length * pull * vec3_length(joint->frames[side].position);
    }
}

static double damping_share(double rate, double length) {
    return rate > 0 ? scalar_exp(-rate * length) : 1;
}

// Returns the square of its acceleration.
static double load_body(Solver *solver, const RigidBody *body, size_t index, double length) {
    const RigidState *state = &body->state;
    Drive *drive = &solver->drives[index];
    solver->movers[index] =
        (Mover){.velocity = vec3_to_float(state->velocity), .spin = vec3_to_float(state->spin)};
    *drive = (Drive){.keep = 1,
                     .spin_keep = 1,
                     .start = vec3_to_float(quat_vector(state->pose.rotation)),
                     .start_w = (float)state->pose.rotation.w,
                     .change_w = 1};
    if (state->guided || state->asleep) {
        solver->inverse_inertia[index] = vec3_all(0);
        return 0;
    }
    const Vec3 inertia =
        vec3_max(vec3_scale(body->shape->inertia, body->mass), vec3_all(solver->inverse_inertia[index].x));
    const Vec3 inverse = solver->inverse_inertia[index] = vec3_div(vec3_all(1), inertia);
    const Affine tensor = rigid_tensor(state->pose.rotation, inverse);
    drive->inverse_mass = (float)(1 / body->mass);
    drive->inverse_inertia = vec3_to_float((Vec3){tensor.x.x, tensor.y.y, tensor.z.z});
    drive->inverse_products = vec3_to_float((Vec3){tensor.y.z, tensor.z.x, tensor.x.y});
    drive->kick = vec3_to_float(vec3_scale(body->acceleration, length));
    drive->spin_kick = vec3_to_float(vec3_scale(affine_vector(&tensor, body->torque), length));
    drive->keep = (float)damping_share(body->damping, length);
    // Added inertia holds no momentum.
    const double own = vec3_largest(body->shape->inertia) * body->mass / vec3_largest(inertia);
    drive->spin_keep = (float)(damping_share(body->angular_damping, length) * own);
    drive->gyroscopic = vec3_to_float(
        vec3_mul(inverse, (Vec3){inertia.y - inertia.z, inertia.z - inertia.x, inertia.x - inertia.y}));
    const int assembly = solver->linkage.assembly_of[index];
    drive->flying = assembly < 0;
    if (assembly >= 0)
        solver->linkage.assemblies.items[assembly].moves = true;
    return vec3_dot(body->acceleration, body->acceleration);
}

static Substep load_bodies(Solver *solver, const RigidWorld *world, const PairList *pairs, double step) {
    const double length = step / solver->substeps;
    find_least_inertia(solver, world, length);
    for (size_t i = 0; i < solver->linkage.assemblies.count; i++)
        solver->linkage.assemblies.items[i].moves = false;
    double strongest = 0;
    for (size_t i = 0; i < world->bodies.count; i++)
        strongest = scalar_max(strongest, load_body(solver, &world->bodies.items[i], i, length));
    for (size_t i = 0; i < pairs->pairs.count; i++)
        if (pairs->pairs.items[i].count)
            solver->drives[pairs->pairs.items[i].a].flying = solver->drives[pairs->pairs.items[i].b].flying =
                0;
    colouring_update(&solver->colouring, pairs, solver->drives, (uint32_t)world->bodies.count);
    const double sum = 2 * CONTACT_DAMPING + CONTACT_FREQUENCY, stiffness = CONTACT_FREQUENCY * sum;
    return (Substep){solver->movers,
                     solver->drives,
                     solver->colouring.batches,
                     (float)length,
                     0,
                     .slow = (float)scalar_max(2 * scalar_min(sqrt(strongest), 20) * step, 0.005),
                     .push_rate = (float)(CONTACT_FREQUENCY / sum / length),
                     .mass_scale = (float)(stiffness / (1 + stiffness))};
}

// `job` has the whole range, which is cut into pieces of `grain` that may run at once.
static void add_stage(Solver *solver, Job job, size_t grain) {
    job.after = solver->jobs.count;
    for (const size_t end = job.end; job.first < end; job.first = job.end) {
        job.end = end - job.first > grain ? job.first + grain : end;
        ARRAY_PUSH(solver->jobs, job);
    }
}

// Colours too small to share out run together as one job.
static void add_colours(Solver *solver, Pass pass, int passed) {
    const Colouring *colouring = &solver->colouring;
    size_t planned = 0, first = 0;
    for (size_t colour = 0; colour < colouring->ends.count; first = colouring->ends.items[colour++]) {
        const size_t end = colouring->ends.items[colour];
        if (end - first <= BATCHES_PER_JOB)
            continue;
        add_stage(solver, (Job){JOB_BATCHES, pass, passed, planned, first}, SIZE_MAX);
        add_stage(solver, (Job){JOB_BATCHES, pass, passed, first, end}, BATCHES_PER_JOB);
        planned = end;
    }
    add_stage(solver, (Job){JOB_BATCHES, pass, passed, planned, colouring->count}, SIZE_MAX);
}

static void plan(Solver *solver) {
    const size_t batches = solver->colouring.count, assemblies = solver->linkage.assemblies.count,
                 grain = assemblies / 64 + 1;
    solver->jobs.count = 0;
    add_stage(solver, (Job){JOB_BATCHES, PASS_PREPARE, 0, 0, batches}, BATCHES_PER_JOB);
    add_stage(solver, (Job){JOB_LINKS, LINKS_PREPARE, 0, 0, assemblies}, grain);
    for (int k = 0; k < solver->substeps; k++) {
        add_stage(solver, (Job){JOB_KNOCKS, 0, k, 0, batches}, SIZE_MAX);
        add_stage(solver, (Job){JOB_BATCHES, PASS_KICK, k, 0, solver->body_batches}, BODY_BATCHES_PER_JOB);
        add_colours(solver, PASS_WARM, k);
        add_stage(solver, (Job){JOB_LINKS, LINKS_SOLVE, k, 0, assemblies}, grain);
        add_colours(solver, PASS_SOLVE, k);
        add_stage(solver, (Job){JOB_BATCHES, PASS_DRIFT, k, 0, solver->body_batches}, BODY_BATCHES_PER_JOB);
        add_stage(solver, (Job){JOB_LINKS, LINKS_RELAX, k + 1, 0, assemblies}, grain);
        add_colours(solver, PASS_RELAX, k + 1);
    }
    add_stage(solver, (Job){JOB_BATCHES, PASS_STORE, 0, 0, batches}, BATCHES_PER_JOB);
}

static void run_job(const Shift *shift, const Job *job) {
    Solver *solver = shift->solver;
    Substep substep = *shift->moment.substep;
    substep.elapsed = substep.length * (float)job->passed;
    LinkMoment moment = shift->moment;
    moment.substep = &substep;
    switch (job->kind) {
    case JOB_BATCHES:
        solver->run(&substep, (Pass)job->pass, job->first, job->end);
        break;
    case JOB_LINKS:
        for (size_t i = job->first; i < job->end; i++)
            linkage_run(&solver->linkage, i, (LinkPass)job->pass, &moment);
        break;
    case JOB_KNOCKS:
        knocks_resolve(&solver->knocks, job->end, &solver->linkage, &moment);
        break;
    }
}

// A job waits only for jobs that running threads have taken, so any number of these may run, or one alone.
static void work(void *context, size_t index, int worker) {
    (void)index, (void)worker;
    Shift *shift = context;
    for (size_t next; (next = atomic_fetch_add(&shift->taken, 1)) < shift->solver->jobs.count;) {
        const Job *job = &shift->solver->jobs.items[next];
        for (unsigned spins = 0; atomic_load(&shift->done) < job->after; spins++)
            if (spins > SPINS)
                sched_yield();
        run_job(shift, job);
        atomic_fetch_add(&shift->done, 1);
    }
}

void solver_step(Solver *solver, RigidWorld *world, const PairList *pairs, const RigidTick *tick) {
    const Substep substep = load_bodies(solver, world, pairs, tick->step);
    plan(solver);
    Shift shift = {solver, {world, &substep, solver->inverse_inertia, tick}};
    const size_t linked = solver->linkage.assemblies.count > 1 ? world->joints.count / LINKS_PER_BATCH : 0;
    const size_t wanted = (solver->colouring.count + linked) / BATCHES_PER_THREAD + 1,
                 threads = (size_t)pool_size(tick->pool);
    pool_for(tick->pool, wanted < threads ? wanted : threads, work, &shift);
    knocks_report(&solver->knocks, solver->colouring.batches, world);
}
