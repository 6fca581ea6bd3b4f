#include "value/ease.h"

#include "math/vec.h"

typedef enum { SIDE_BOTH, SIDE_IN, SIDE_OUT } Side;

// Each type's table names the fields that it uses.
typedef struct EaseValues {
    int side, count;
    double k1, k2, power, amount, swings, restitution;
    Vec2 p1, p2;
} EaseValues;

typedef struct EaseType {
    ParamType params; // first, so that the two types convert
    // For a type that has a side, the form that starts slowly.
    double (*at)(const EaseValues *values, double u);
    bool sided;
} EaseType;

#define SIDE(initial)                                                                                        \
    {                                                                                                        \
        PARAM(EaseValues, side, ENUM, "\"" initial "\"", "Whether it acts at the start, the end or both"),   \
            CHOICES("both", "in", "out")                                                                     \
    }

static double linear(const EaseValues *values, double u) {
    (void)values;
    return u;
}

static double sine(const EaseValues *values, double u) {
    (void)values;
    return 1 - scalar_cos(u * PI / 2);
}

// Two halves of this make 3u^2 - 2u^3.
static double cubic(const EaseValues *values, double u) {
    (void)values;
    return u * u * (3 - u) / 2;
}

// Two halves of this make 10u^3 - 15u^4 + 6u^5.
static double quintic(const EaseValues *values, double u) {
    (void)values;
    return u * u * u * (20 - u * (15 - 3 * u)) / 8;
}

static double circular(const EaseValues *values, double u) {
    (void)values;
    return 1 - sqrt(1 - u * u);
}

static double exponential(const EaseValues *values, double u) {
    (void)values;
    return (scalar_pow(2, 10 * u) - 1) / 1023;
}

static double power_in(const EaseValues *values, double u) {
    return scalar_pow(u, values->power);
}

static double power_out(const EaseValues *values, double u) {
    return 1 - power_in(values, 1 - u);
}

static double power_both(const EaseValues *values, double u) {
    return u < 0.5 ? power_in(values, 2 * u) / 2 : 1 - power_in(values, 2 - 2 * u) / 2;
}

// u^2 ((s + 1) u - s) dips by 4 s^3 / (27 (s + 1)^2), which is solved for s by iteration.
static double overshoot(const EaseValues *values, double u) {
    double s = 2 + 6.75 * values->amount;
    for (int i = 0; i < 30 && values->amount > 0; i++)
        s -= (s * s * s - 6.75 * values->amount * (s + 1) * (s + 1)) /
             (3 * s * s - 13.5 * values->amount * (s + 1));
    s = values->amount > 0 ? s : 0;
    return u * u * ((s + 1) * u - s);
}

static double elastic(const EaseValues *values, double u) {
    return exponential(values, u) * scalar_cos(2 * PI * values->swings * (1 - u));
}

// A ball is dropped at u = 1, and its last bounce ends at u = 0. Its fall takes one unit of time.
static double bounce(const EaseValues *values, double u) {
    double total = 1, reach = 1;
    for (int i = 0; i < values->count; i++)
        total += 2 * (reach *= values->restitution);
    double time = (1 - u) * total; // from the top of the arc at hand
    reach = 1;
    for (int i = 0; i < values->count && time > reach; i++) {
        time -= reach + reach * values->restitution;
        reach *= values->restitution;
    }
    return reach * reach - time * time;
}

static double sine_linear(const EaseValues *values, double u) {
    const double k1 = values->k1, k2 = values->k2, rise = 2 * k1 / PI, fall = 2 * (1 - k2) / PI;
    const double covered = u < k1    ? rise * (1 - scalar_cos(u / k1 * PI / 2))
                           : u <= k2 ? rise + u - k1
                                     : rise + k2 - k1 + fall * scalar_sin((u - k2) / (1 - k2) * PI / 2);
    return covered / (rise + k2 - k1 + fall);
}

static double constant_acceleration(const EaseValues *values, double u) {
    const double k1 = values->k1, k2 = values->k2;
    const double covered = u < k1    ? u * u / (2 * k1)
                           : u <= k2 ? u - k1 / 2
                                     : u - k1 / 2 - (u - k2) * (u - k2) / (2 * (1 - k2));
    return covered * 2 / (1 + k2 - k1);
}

static double unit_bezier(double first, double second, double s) {
    return s * (3 * (1 - s) * ((1 - s) * first + s * second) + s * s);
}

double ease_solve_bezier(double first, double second, double x) {
    double low = 0, high = 1;
    for (int i = 0; i < 52; i++) {
        const double middle = (low + high) / 2;
        *(unit_bezier(first, second, middle) < x ? &low : &high) = middle;
    }
    return high;
}

static double bezier(const EaseValues *values, double u) {
    return unit_bezier(values->p1.y, values->p2.y, ease_solve_bezier(values->p1.x, values->p2.x, u));
}

static double steps(const EaseValues *values, double u) {
    return floor(u * values->count + 1e-9) / values->count;
}

static const Param SIDE_PARAMS[] = {SIDE("both")};

static const Param POWER_PARAMS[] = {
    {PARAM(EaseValues, power, NUMBER, "2", "2 is quadratic, 3 cubic, and so on"), RANGE(1, 100),
     .flags = PARAM_FIXED},
};

static const Param OVERSHOOT_PARAMS[] = {
    {PARAM(EaseValues, amount, NUMBER, "0.1", "How far it goes past, as a share of the way"), RANGE(0, 10),
     .flags = PARAM_FIXED},
    SIDE("out"),
};

static const Param ELASTIC_PARAMS[] = {
    {PARAM(EaseValues, swings, NUMBER, "3", "How often it goes to and fro"), RANGE(0, 1000),
     .flags = PARAM_FIXED},
    SIDE("out"),
};

static const Param BOUNCE_PARAMS[] = {
    {PARAM(EaseValues, count, INT, "3", "Of bounces"), RANGE(0, 100)},
    {PARAM(EaseValues, restitution, NUMBER, "0.5", "The share of its speed that each bounce keeps"),
     RANGE(0, 1), .flags = PARAM_FIXED},
    SIDE("out"),
};

static const Param PHASE_PARAMS[] = {
    {PARAM(EaseValues, k1, NUMBER, "0.3", "The share of the time up to which it speeds up"), RANGE(0, 1),
     .flags = PARAM_FIXED},
    {PARAM(EaseValues, k2, NUMBER, "0.7", "The share of the time from which it slows down"), RANGE(0, 1),
     .flags = PARAM_FIXED},
};

static bool check_phases(const void *values, Complaint *complaint) {
    const EaseValues *ease = values;
    return ease->k1 <= ease->k2 ||
           param_complain(complaint, "k1", "is %g, but \"k2\" is %g; it must speed up before it slows down",
                          ease->k1, ease->k2);
}

static const Param BEZIER_PARAMS[] = {
    {PARAM(EaseValues, p1, VEC2, "[0.25, 0.1]", "The first handle, as shares of the time and of the way"),
     .flags = PARAM_FIXED},
    {PARAM(EaseValues, p2, VEC2, "[0.25, 1]", "The second handle"), .flags = PARAM_FIXED},
};

static bool check_handles(const void *values, Complaint *complaint) {
    const EaseValues *ease = values;
    const bool first = ease->p1.x >= 0 && ease->p1.x <= 1;
    return (first && ease->p2.x >= 0 && ease->p2.x <= 1) ||
           param_complain(complaint, first ? "p2[0]" : "p1[0]",
                          "is a share of the time; keep it from 0 to 1");
}

static const Param STEPS_PARAMS[] = {{PARAM(EaseValues, count, INT, "4", "Of jumps"), RANGE(1, 1000000)}};

#define EASE(name, help, table, function, sided, ...)                                                        \
    &(const EaseType){{name, help, PARAM_TABLE(EaseValues, table), __VA_ARGS__}, function, sided}.params

static const EaseType LINEAR = {{"linear", "At even speed", sizeof(EaseValues)}, linear};

static const ParamType *const TYPES[] = {
    &LINEAR.params,
    EASE("sine", "Starts and stops gently, as half a wave", SIDE_PARAMS, sine, true, ),
    EASE("cubic", "Starts and stops gently, as 3u^2 - 2u^3", SIDE_PARAMS, cubic, true, ),
    EASE("quintic", "Starts and stops with no jump in acceleration", SIDE_PARAMS, quintic, true, ),
    EASE("circular", "Follows quarter circles", SIDE_PARAMS, circular, true, ),
    EASE("exponential", "Doubles its speed ten times", SIDE_PARAMS, exponential, true, ),
    EASE("ease_in", "Starts from rest, as a power of the time", POWER_PARAMS, power_in, false, ),
    EASE("ease_out", "Comes to rest, as a power of the time left", POWER_PARAMS, power_out, false, ),
    EASE("ease_in_out", "Does both", POWER_PARAMS, power_both, false, ),
    EASE("sine_linear", "Keeps an even speed between two quarter waves", PHASE_PARAMS, sine_linear, false,
         .check = check_phases),
    EASE("constant_acceleration", "Speeds up evenly, coasts, and brakes evenly", PHASE_PARAMS,
         constant_acceleration, false, .check = check_phases),
    EASE("overshoot", "Goes past and comes back; at the start, it winds up", OVERSHOOT_PARAMS, overshoot,
         true, ),
    EASE("elastic", "Swings about its goal like a spring", ELASTIC_PARAMS, elastic, true, ),
    EASE("bounce", "Falls on its goal and bounces", BOUNCE_PARAMS, bounce, true, ),
    EASE("bezier", "A curve with two handles, as CSS's cubic-bezier", BEZIER_PARAMS, bezier, false,
         .check = check_handles),
    EASE("steps", "Moves in equal jumps", STEPS_PARAMS, steps, false, ),
    NULL,
};

const ParamFamily EASE_FAMILY = {"ease", TYPES};

double ease_at(Variant ease, double share) {
    if (!ease.type || share <= 0 || share >= 1)
        return share;
    const EaseType *type = (const EaseType *)ease.type;
    const EaseValues *values = ease.values;
    if (!type->sided || values->side == SIDE_IN)
        return type->at(values, share);
    if (values->side == SIDE_OUT)
        return 1 - type->at(values, 1 - share);
    return share < 0.5 ? type->at(values, 2 * share) / 2 : 1 - type->at(values, 2 - 2 * share) / 2;
}
