// The pressure solver, against pressures that are chosen first.
#include "math/random.h"
#include "physics/grid/poisson.h"
#include "support/expect.h"

typedef enum { FLUID, AIR, SOLID } Mark;

typedef struct Tank {
    int size;
    bool sealed;
} Tank;

// It lies across the origin, and has a ball in it.
static Mark mark(const Tank *tank, const int cell[3]) {
    const Vec3 point = vec3_scale((Vec3){cell[0] + 5.5, cell[1] + 3.5, cell[2] + 0.5}, 1.0 / tank->size);
    if (!tank->sealed && point.y > 0.7 + 0.2 * point.x)
        return AIR;
    return vec3_largest(vec3_abs(vec3_sub(point, vec3_all(0.5)))) > 0.5 ||
                   vec3_distance(point, vec3_all(0.4)) < 0.2
               ? SOLID
               : FLUID;
}

static double chosen(const int cell[3]) {
    Random random = {cell_key(cell[0], cell[1], cell[2])};
    return scalar_sin(0.1 * cell[0]) + 0.05 * cell[1] + 0.1 * random_unit(&random);
}

static bool fluid_cell(const Tank *tank, int index, int cell[3]) {
    cell[0] = index % tank->size - 5;
    cell[1] = index / tank->size % tank->size - 3;
    cell[2] = index / tank->size / tank->size;
    return mark(tank, cell) == FLUID;
}

static void write_equation(Poisson *poisson, const Tank *tank, const int cell[3]) {
    const size_t at = poisson_place(poisson, cell[0], cell[1], cell[2]);
    double source = 0;
    for (int side = 0; side < 6; side++) {
        int other[3] = {cell[0], cell[1], cell[2]};
        other[side / 2] += side % 2 ? 1 : -1;
        const Mark beyond = mark(tank, other);
        source += beyond == SOLID ? 0 : chosen(cell) - (beyond == FLUID ? chosen(other) : 0);
        poisson->levels[0].sinks[at] += beyond == AIR;
        if (side % 2)
            poisson->levels[0].links[side / 2][at] = beyond == FLUID;
    }
    poisson->levels[0].sources[at] = (float)source;
}

// Returns the number of iterations.
static int solve(Poisson *poisson, Tank tank, Isa isa, Pool *pool) {
    const int count = tank.size * tank.size * tank.size;
    int cell[3];
    poisson_begin(poisson);
    poisson->isa = isa;
    for (int i = 0; i < count; i++)
        if (fluid_cell(&tank, i, cell))
            poisson_place(poisson, cell[0], cell[1], cell[2]);
    poisson_allocate(poisson);
    for (int i = 0; i < count; i++)
        if (fluid_cell(&tank, i, cell))
            write_equation(poisson, &tank, cell);
    poisson_prepare(poisson, pool);
    const int iterations = poisson_solve(poisson, 1e-5, 100, pool);
    double offset = tank.sealed ? NAN : 0;
    for (int i = 0; i < count; i++)
        if (fluid_cell(&tank, i, cell)) {
            const double miss =
                poisson->pressures[poisson_place(poisson, cell[0], cell[1], cell[2])] - chosen(cell);
            offset = isnan(offset) ? miss : offset;
            expect_near(miss, offset, 2e-3);
        }
    return iterations;
}

TEST(it_takes_few_iterations_at_any_size_open_or_sealed) {
    Poisson poisson = {0};
    const Tank tanks[] = {{9, false}, {37, false}, {3, true}, {24, true}};
    for (size_t i = 0; i < COUNT_OF(tanks); i++)
        expect_between(solve(&poisson, tanks[i], cpu_best_isa(), NULL), 1, 12);
    poisson_free(&poisson);
}

TEST(threads_and_instruction_sets_give_the_same_bits) {
    Poisson plain = {0}, fast = {0};
    Pool *pool = pool_create(3);
    solve(&plain, (Tank){36}, ISA_BASELINE, NULL);
    solve(&fast, (Tank){36}, cpu_best_isa(), pool);
    assert_memory_equal(plain.pressures, fast.pressures, poisson_size(&plain) * sizeof(float));
    pool_destroy(pool);
    poisson_free(&plain);
    poisson_free(&fast);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(it_takes_few_iterations_at_any_size_open_or_sealed),
        cmocka_unit_test(threads_and_instruction_sets_give_the_same_bits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
