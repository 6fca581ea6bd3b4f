// A bracket starts a turtle of its own, and all the turtles take one stretch in turn. So the plant forms in
// the order in which it grows, and a shoot can answer to the shade of those that came before it.
#include "geom/plants/turtle.h"

#include "geom/plants/shade_grid.h"

// The shade is worked out afresh at most about this often, however many seasons there are.
enum { MOST_SURVEYS = 48 };

static const double NARROWING = 0.7; // by a bare !
// The room that the grid leaves for a plant to bend into.
static const double GRID_MARGIN = 1.25;
// How strongly a shoot turns out of nearby shade, beside its pull towards the source of the light.
static const double SHADE_AVOIDANCE = 4;

typedef struct Turtle {
    Vec3 heading, left, up;
    double radius;
    uint32_t stretch; // at whose end it stands
    uint32_t next;    // command
} Turtle;

typedef ARRAY(Turtle) Turtles;

typedef struct Garden {
    const Commands *commands;
    const TurtleHabit *habit;
    ShadeGrid *grid; // NULL when light plays no part
    Plant plant;
    Turtles branching; // yet to move in this season
} Garden;

// Turns `from` towards `to`, and `to` along with it.
static void turn(Vec3 *from, Vec3 *to, double degrees) {
    double sine, cosine;
    scalar_sincos_degrees(degrees, &sine, &cosine);
    const Vec3 turned = vec3_add_scaled(vec3_scale(*from, cosine), *to, sine);
    *to = vec3_add_scaled(vec3_scale(*to, cosine), *from, -sine);
    *from = turned;
}

static void set_axes(Turtle *turtle, Vec3 heading, Vec3 left) {
    turtle->heading = vec3_normalize(heading);
    turtle->up = vec3_normalize(vec3_cross(heading, left));
    turtle->left = vec3_cross(turtle->up, turtle->heading);
}

// By |heading x pull| radians, but never past the pull.
static void bend(Turtle *turtle, Vec3 pull) {
    const Vec3 torque = vec3_cross(turtle->heading, pull), axis = vec3_normalize(torque);
    const double strength = vec3_length(torque);
    if (strength < 1e-12)
        return;
    const double degrees =
        scalar_degrees(scalar_min(strength, scalar_atan2(strength, vec3_dot(turtle->heading, pull))));
    Vec3 heading = turtle->heading, toward = vec3_cross(axis, heading);
    const double along_axis = vec3_dot(turtle->left, axis), along_toward = vec3_dot(turtle->left, toward);
    turn(&heading, &toward, degrees);
    set_axes(turtle, heading, vec3_add_scaled(vec3_scale(axis, along_axis), toward, along_toward));
}

static void level_out(Turtle *turtle) {
    const Vec3 left = vec3_cross((Vec3){0, 1, 0}, turtle->heading);
    if (vec3_length(left) > 1e-9)
        set_axes(turtle, turtle->heading, left);
}

static void advance(Garden *garden, Turtle *turtle, double length, bool drawn) {
    const TurtleHabit *habit = garden->habit;
    const Stretch parent = garden->plant.stretches.items[turtle->stretch];
    if (garden->grid && drawn) {
        const Vec3 brighter = vec3_scale(shade_grid_slope(garden->grid, parent.end), SHADE_AVOIDANCE);
        bend(turtle,
             vec3_scale(vec3_sub(brighter, vec3_normalize(habit->light_direction)), habit->light_seeking));
    }
    const Stretch stretch = {.end = vec3_add_scaled(parent.end, turtle->heading, length),
                             .direction = vec3_scale(turtle->heading, length < 0 ? -1 : 1),
                             .length = fabs(length),
                             .radius = turtle->radius,
                             .parent = turtle->stretch,
                             .born = parent.born + 1,
                             .shed = TURTLE_NEVER,
                             .drawn = drawn};
    turtle->stretch = (uint32_t)garden->plant.stretches.count;
    garden->plant.seasons = stretch.born;
    ARRAY_PUSH(garden->plant.stretches, stretch);
    if (drawn)
        bend(turtle, habit->tropism);
}

// Obeys commands up to and including one move. Is false if the turtle's branch ends first.
static bool take_turn(Garden *garden, Turtle *turtle) {
    const TurtleHabit *habit = garden->habit;
    while (turtle->next < garden->commands->count) {
        const Command command = garden->commands->items[turtle->next++];
        switch (command.symbol) {
        case 'F':
        case 'G':
        case 'f':
            advance(garden, turtle, scalar_or(command.argument, habit->step), command.symbol != 'f');
            return true;
        case '+':
        case '-':
            turn(&turtle->heading, &turtle->left,
                 scalar_or(command.argument, habit->angle) * (command.symbol == '+' ? 1 : -1));
            break;
        case '^':
        case '&':
            turn(&turtle->heading, &turtle->up,
                 scalar_or(command.argument, habit->angle) * (command.symbol == '^' ? 1 : -1));
            break;
        case '/':
        case '\\':
            turn(&turtle->left, &turtle->up,
                 scalar_or(command.argument, habit->angle) * (command.symbol == '/' ? 1 : -1));
            break;
        case '|':
            turn(&turtle->heading, &turtle->left, 180);
            break;
        case '$':
            level_out(turtle);
            break;
        case '!':
            turtle->radius = scalar_max(0, scalar_or(command.argument, 2 * NARROWING * turtle->radius) / 2);
            break;
        case '~':
            ARRAY_PUSH(garden->plant.leaves,
                       (Leaf){turtle->heading, turtle->up, scalar_or(command.argument, 1) * habit->leaf_size,
                              turtle->stretch});
            break;
        case '[':
            ARRAY_PUSH(garden->branching, *turtle);
            turtle->next = command.close + 1;
            break;
        default: // ] and %
            return false;
        }
    }
    return false;
}

static void cast_shade(Garden *garden) {
    const Stretch *stretches = garden->plant.stretches.items;
    for (size_t i = 1; i < garden->plant.stretches.count; i++)
        if (stretches[i].drawn && stretches[i].shed == TURTLE_NEVER)
            shade_grid_block(garden->grid, stretches[stretches[i].parent].end, stretches[i].end,
                             garden->habit->shading);
    shade_grid_propagate(garden->grid);
}

// A branch lives while any part of it has enough light.
static void prune(Garden *garden) {
    Stretch *stretches = garden->plant.stretches.items;
    bool *fed = memory_zeroed(garden->plant.stretches.count, sizeof *fed);
    for (size_t i = garden->plant.stretches.count; i-- > 1;) {
        if (stretches[i].shed != TURTLE_NEVER)
            continue;
        if (fed[i] || shade_grid_light(garden->grid, stretches[i].end) >= garden->habit->prune_below)
            fed[stretches[i].parent] = true;
        else
            stretches[i].shed = garden->plant.seasons;
    }
    free(fed);
}

static Plant run_seasons(const Commands *commands, const TurtleHabit *habit, ShadeGrid *grid,
                         uint32_t survey_gap) {
    Garden garden = {commands, habit, grid};
    Turtles growing = {0};
    ARRAY_PUSH(garden.plant.stretches, (Stretch){.shed = TURTLE_NEVER});
    ARRAY_PUSH(growing, (Turtle){{0, 1, 0}, {-1, 0, 0}, {0, 0, 1}, habit->radius});
    for (uint32_t season = 1; growing.count; season++) {
        const Turtles rested = garden.branching;
        garden.branching = growing;
        growing = rested;
        while (garden.branching.count) {
            Turtle turtle = garden.branching.items[--garden.branching.count];
            if (garden.plant.stretches.items[turtle.stretch].shed == TURTLE_NEVER &&
                take_turn(&garden, &turtle))
                ARRAY_PUSH(growing, turtle);
        }
        if (grid && (season % survey_gap == 0 || !growing.count)) {
            cast_shade(&garden);
            if (habit->prune_below > 0)
                prune(&garden);
        }
    }
    free(growing.items);
    free(garden.branching.items);
    return garden.plant;
}

Plant turtle_grow(const Commands *commands, const TurtleHabit *habit) {
    // Growing once without light tells how large the grid must be.
    Plant plant = run_seasons(commands, habit, NULL, 1);
    if (habit->light_seeking == 0 && habit->prune_below == 0)
        return plant;
    Bounds bounds = bounds_empty();
    for (size_t i = 0; i < plant.stretches.count; i++)
        bounds = bounds_include(bounds, plant.stretches.items[i].end);
    double radius = 1e-30;
    for (size_t i = 0; i < plant.stretches.count; i++)
        radius = scalar_max(radius, vec3_distance(plant.stretches.items[i].end, bounds_center(bounds)));
    const uint32_t survey_gap = 1 + plant.seasons / MOST_SURVEYS;
    plant_free(&plant);
    ShadeGrid grid = shade_grid_create(bounds_center(bounds), GRID_MARGIN * radius, habit->light_direction);
    plant = run_seasons(commands, habit, &grid, survey_gap);
    shade_grid_free(&grid);
    return plant;
}

void plant_free(Plant *plant) {
    free(plant->stretches.items);
    free(plant->leaves.items);
    *plant = (Plant){0};
}
