// Cloth: the cost of self-collision, the speed beside Bullet's, and how the cost grows with the points.
// All figures are per simulated second. It fails if one misses its mark.
#include "bullet_cloth.h"
#include "workload.h"

#include "base/cpu.h"
#include "shot/simulation.h"

#include <stdio.h>

#define SECONDS_ALLOWED 5.0
#define LEAST_SPEEDUP 3.0
#define MOST_FOR_TEN_TIMES 15.0

enum { ACROSS = 64, SAMPLES = 60, SAMPLES_PER_SECOND = 120 };
#define SIZE 2.0
#define DAMPING 10.0

typedef struct Run {
    Scene scene;
    Report report;
    Simulation *simulation;
} Run;

static void run_open(Run *run, Pool *pool, const char *text) {
    *run = (Run){0};
    if (!workload_load(&run->scene, text, &run->report) ||
        !simulation_open(&run->simulation, &run->scene, &run->report)) {
        fprintf(stderr, "cannot load %s\n", text);
        exit(1);
    }
    simulation_attach(run->simulation, pool, NULL, NULL);
}

static void run_to(Run *run, double time) {
    if (!simulation_seek(run->simulation, time, &run->report)) {
        fprintf(stderr, "the simulation failed before %g s\n", time);
        exit(1);
    }
}

static void run_close(Run *run) {
    simulation_close(run->simulation);
    scene_free(&run->scene);
}

typedef struct Cost {
    double wall, cpu;
    double stretch;
} Cost;

static Cost time_scene(Pool *pool, double seconds, const char *text) {
    Run run;
    run_open(&run, pool, text);
    const double wall = cpu_seconds(), cpu = workload_cpu_seconds();
    run_to(&run, seconds);
    const Cost cost = {(cpu_seconds() - wall) / seconds, (workload_cpu_seconds() - cpu) / seconds};
    run_close(&run);
    return cost;
}

static bool time_self_collision(Pool *pool, const char *name, const char *objects, const char *placing) {
    char text[512];
    snprintf(
        text, sizeof text,
        "{\"objects\": [{\"type\": \"plane\", \"collider\": true}%s], \"simulators\": [{\"type\": \"cloth\", "
        "\"size\": 2, \"resolution\": 100, %s}]}",
        objects, placing);
    const Cost cost = time_scene(pool, 2, text);
    printf("100x100 cloth, %-20s %5.2f s on %d threads, %.2f s of CPU\n", name, cost.wall, pool_size(pool),
           cost.cpu);
    return scalar_min(cost.wall, cost.cpu) <= SECONDS_ALLOWED;
}

static const char *curtain(int across, double size, const char *more) {
    static char text[512];
    snprintf(
        text, sizeof text,
        "{\"simulators\": [{\"type\": \"cloth\", \"size\": %g, \"resolution\": %d, \"position\": [0, %g, 0], "
        "\"rotation\": [90, 0, 0], \"pins\": [\"top\"], \"damping\": %g, %s}]}",
        size, across, -size / 2, DAMPING, more);
    return text;
}

// The stretch is the mean over the later half of the samples.
static Cost hang_ours(void) {
    const char *text = curtain(ACROSS, SIZE, "\"self_collision\": false");
    Cost cost = time_scene(NULL, 1, text);
    Run run;
    run_open(&run, NULL, text);
    const Affine camera = affine_identity();
    for (int sample = SAMPLES / 2; sample < SAMPLES; sample++) {
        run_to(&run, (sample + 1.0) / SAMPLES_PER_SECOND);
        simulation_draw(run.simulation, &(Shapes){0}, &camera);
        for (size_t node = 0; node < run.scene.nodes.count; node++) {
            const Shape *shape = simulation_shape(run.simulation, (int)node);
            for (int i = 0; shape && i < ACROSS; i++)
                cost.stretch += (-shape->geometry.mesh.positions[ACROSS * (ACROSS - 1) + i].y / SIZE - 1) /
                                (ACROSS * SAMPLES / 2.0);
        }
    }
    run_close(&run);
    return cost;
}

static Cost hang_bullets(int rate, int iterations, bool bending) {
    BulletCloth *cloth =
        bullet_cloth_create(ACROSS, SIZE, 0.2 * SIZE * SIZE, DAMPING, 1.0 / rate, iterations, bending);
    Cost cost = {.cpu = -workload_cpu_seconds()};
    for (int sample = 0; sample < SAMPLES; sample++) {
        for (int step = 0; step < rate / SAMPLES_PER_SECOND; step++)
            bullet_cloth_step(cloth);
        if (sample >= SAMPLES / 2)
            cost.stretch += (-bullet_cloth_hem(cloth) / SIZE - 1) / (SAMPLES / 2.0);
    }
    cost.cpu = (cost.cpu + workload_cpu_seconds()) * SAMPLES_PER_SECOND / SAMPLES;
    bullet_cloth_destroy(cloth);
    return cost;
}

// Bullet's stretch falls as one over its iterations. At each rate of steps it gets those that come nearest to
// our stretch, and its fastest rate counts.
static double best_of_bullet(Cost ours, bool bending) {
    double best = INFINITY;
    for (int rate = 480; rate <= 1200; rate += 240) {
        const int guess = 1 + 3000000 / (rate * rate);
        const Cost first = hang_bullets(rate, guess, bending);
        const int iterations = (int)scalar_clamp(round(guess * first.stretch / ours.stretch), 2, 100);
        const Cost cost = iterations == guess ? first : hang_bullets(rate, iterations, bending);
        printf("  Bullet at %4d Hz, %3d iterations  %5.2f s at a stretch of %.3f%%\n", rate, iterations,
               cost.cpu, 100 * cost.stretch);
        if (cost.stretch < 1.25 * ours.stretch)
            best = scalar_min(best, cost.cpu);
    }
    printf("  %.1f times as fast as Bullet %s its bending links\n", best / ours.cpu,
           bending ? "with" : "without");
    return best;
}

static bool compare_with_bullet(void) {
    const Cost ours = hang_ours();
    printf("%dx%d curtain, one thread           %5.2f s at a stretch of %.3f%%\n", ACROSS, ACROSS, ours.cpu,
           100 * ours.stretch);
    best_of_bullet(ours, false);
    const double best = best_of_bullet(ours, true);
    return best >= LEAST_SPEEDUP * ours.cpu && isfinite(best);
}

// The larger cloth has the same spacing, and both take the same substeps.
static bool time_growth(void) {
    const double small = time_scene(NULL, 1, curtain(50, 1, "\"substeps\": 12")).cpu;
    const double large = time_scene(NULL, 0.5, curtain(158, 157.0 / 49, "\"substeps\": 12")).cpu;
    printf("2,500 points %.2f s, 24,964 points %.2f s: %.1f times as much\n", small, large, large / small);
    return large <= MOST_FOR_TEN_TIMES * small;
}

int main(void) {
    Pool *pool = pool_create(2);
    bool good = time_self_collision(
        pool, "draped on a ball",
        ", {\"type\": \"sphere\", \"radius\": 0.5, \"position\": [0, 0.5, 0], \"collider\": true}",
        "\"position\": [0, 1.2, 0]");
    good &= time_self_collision(pool, "dropped in a heap", "",
                                "\"position\": [0, 1.2, 0], \"rotation\": [86, 0, 20]");
    pool_destroy(pool);
    good &= compare_with_bullet();
    good &= time_growth();
    return !good;
}
