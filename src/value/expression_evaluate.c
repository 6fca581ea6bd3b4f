#include "base/hash.h"
#include "math/noise.h"
#include "value/expression_code.h"

static double sign(double x) {
    return (x > 0) - (x < 0);
}

static double fraction(double x) {
    return x - floor(x);
}

static double modulo(double x, double divisor) {
    double rest = fmod(x, divisor);
    return rest != 0 && (rest < 0) != (divisor < 0) ? rest + divisor : rest;
}

static double least(const double *x, int count) {
    return count == 1 ? x[0] : scalar_min(x[0], least(x + 1, count - 1));
}

static double greatest(const double *x, int count) {
    return count == 1 ? x[0] : scalar_max(x[0], greatest(x + 1, count - 1));
}

static double length(const double *x, int count) {
    double sum = 0;
    for (int i = 0; i < count; i++)
        sum += x[i] * x[i];
    return sqrt(sum);
}

static double smooth_step(double from, double to, double x) {
    return scalar_smoothstep(from == to ? x >= to : scalar_clamp((x - from) / (to - from), 0, 1));
}

// Gradient noise is 0 at whole coordinates, which frames and indices are, so the lattice is set askew.
static double noise(const double *x, int count) {
    const double y = count > 1 ? x[1] : 0, z = count > 2 ? x[2] : 0;
    const Vec3 point = {x[0] + 0.414 * y + 0.31, y + 0.236 * z + 0.57, z + 0.318 * y + 0.43};
    if (!vec3_is_finite(point) || (count > 3 && !isfinite(x[3])))
        return NAN;
    return noise_gradient(point, count > 3 ? (uint32_t)modulo(floor(x[3]), 0x1p32) : 0, NULL);
}

#define FIXED_ARITY(name, value)                                                                             \
    static double name(const double *x, int count) {                                                         \
        (void)count;                                                                                         \
        return value;                                                                                        \
    }

// Away from 0 it does not overflow, and near 0 its series keeps the digits that the difference would lose.
static double hyperbolic_tangent(double x) {
    return fabs(x) < 1e-3 ? x * (1 - x * x / 3 * (1 - 0.4 * x * x))
                          : copysign(1 - 2 / (scalar_exp(2 * fabs(x)) + 1), x);
}

static double hyperbolic_cosine(double x) {
    return (scalar_exp(x) + scalar_exp(-x)) / 2;
}

// Exact for powers of the base, so that floor(log10(1000)) is 3.
static double logarithm(double x, double base) {
    const double power = scalar_log(x) / scalar_log(base);
    return fabs(power - round(power)) < 1e-15 * fabs(power) ? round(power) : power;
}

FIXED_ARITY(call_sinh, hyperbolic_tangent(x[0]) * hyperbolic_cosine(x[0]))
FIXED_ARITY(call_log2, logarithm(x[0], 2))
FIXED_ARITY(call_log10, logarithm(x[0], 10))
FIXED_ARITY(call_atan, scalar_atan2(x[0], 1))
FIXED_ARITY(call_atan2, scalar_atan2(x[0], x[1]))
FIXED_ARITY(call_pow, scalar_pow(x[0], x[1]))
FIXED_ARITY(call_mod, modulo(x[0], x[1]))
FIXED_ARITY(call_step, x[1] >= x[0])
FIXED_ARITY(call_clamp, scalar_clamp(x[0], x[1], x[2]))
FIXED_ARITY(call_mix, scalar_lerp(x[0], x[1], x[2]))
FIXED_ARITY(call_smoothstep, smooth_step(x[0], x[1], x[2]))

const ExpressionFunction EXPRESSION_FUNCTIONS[] = {
    {"sin", 1, 1, scalar_sin},
    {"cos", 1, 1, scalar_cos},
    {"tan", 1, 1, scalar_tan},
    {"asin", 1, 1, scalar_asin},
    {"acos", 1, 1, scalar_acos},
    {"atan", 1, 1, NULL, call_atan},
    {"atan2", 2, 2, NULL, call_atan2},
    {"sinh", 1, 1, NULL, call_sinh},
    {"cosh", 1, 1, hyperbolic_cosine},
    {"tanh", 1, 1, hyperbolic_tangent},
    {"radians", 1, 1, scalar_radians},
    {"degrees", 1, 1, scalar_degrees},
    {"sqrt", 1, 1, sqrt},
    {"exp", 1, 1, scalar_exp},
    {"log", 1, 1, scalar_log},
    {"log2", 1, 1, NULL, call_log2},
    {"log10", 1, 1, NULL, call_log10},
    {"pow", 2, 2, NULL, call_pow},
    {"hypot", 2, EXPRESSION_MAX_ARGUMENTS, NULL, length},
    {"abs", 1, 1, fabs},
    {"sign", 1, 1, sign},
    {"floor", 1, 1, floor},
    {"ceil", 1, 1, ceil},
    {"round", 1, 1, round},
    {"trunc", 1, 1, trunc},
    {"fract", 1, 1, fraction},
    {"mod", 2, 2, NULL, call_mod},
    {"min", 2, EXPRESSION_MAX_ARGUMENTS, NULL, least},
    {"max", 2, EXPRESSION_MAX_ARGUMENTS, NULL, greatest},
    {"clamp", 3, 3, NULL, call_clamp},
    {"mix", 3, 3, NULL, call_mix},
    {"lerp", 3, 3, NULL, call_mix},
    {"step", 2, 2, NULL, call_step},
    {"smoothstep", 3, 3, NULL, call_smoothstep},
    {"noise", 1, 4, NULL, noise},
    {"random", 0, EXPRESSION_MAX_ARGUMENTS},
    {NULL},
};

static double hashed(const double *x, int count, uint64_t seed) {
    uint64_t hash = hash_combine(seed, (uint64_t)count);
    for (int i = 0; i < count; i++) {
        double number = x[i] + 0.0; // turns -0 into 0
        uint64_t bits;
        memcpy(&bits, &number, sizeof bits);
        hash = hash_combine(hash, bits);
    }
    return hash_unit(hash);
}

// A comparison or a clamp would otherwise hide the mistake that made the NaN.
static bool is_spoiled(const ExpressionStep *step, const double *x) {
    int counted = step->inputs;
    if (step->op == OP_SELECT || (step->op == OP_AND && x[0] == 0) || (step->op == OP_OR && x[0] != 0))
        counted = 1;
    for (int i = 0; i < counted; i++)
        if (isnan(x[i]))
            return true;
    return false;
}

static double apply(const ExpressionStep *step, const double *x, const double *variables, uint64_t seed) {
    switch ((ExpressionOp)step->op) {
    case OP_NUMBER:
        return step->number;
    case OP_VARIABLE:
        return variables[step->index];
    case OP_CALL: {
        const ExpressionFunction *function = &EXPRESSION_FUNCTIONS[step->index];
        return function->of_one ? function->of_one(x[0]) : function->of_many(x, step->inputs);
    }
    case OP_RANDOM:
        return hashed(x, step->inputs, seed);
    case OP_NEGATE:
        return -x[0];
    case OP_NOT:
        return x[0] == 0;
    case OP_ADD:
        return x[0] + x[1];
    case OP_SUBTRACT:
        return x[0] - x[1];
    case OP_MULTIPLY:
        return x[0] * x[1];
    case OP_DIVIDE:
        return x[0] / x[1];
    case OP_MODULO:
        return modulo(x[0], x[1]);
    case OP_POWER:
        return scalar_pow(x[0], x[1]);
    case OP_LESS:
        return x[0] < x[1];
    case OP_AT_MOST:
        return x[0] <= x[1];
    case OP_GREATER:
        return x[0] > x[1];
    case OP_AT_LEAST:
        return x[0] >= x[1];
    case OP_EQUAL:
        return x[0] == x[1];
    case OP_UNEQUAL:
        return x[0] != x[1];
    case OP_AND:
        return x[0] != 0 && x[1] != 0;
    case OP_OR:
        return x[0] != 0 || x[1] != 0;
    case OP_SELECT:
        return x[0] != 0 ? x[1] : x[2];
    }
    return NAN;
}

double expression_evaluate(const Expression *expression, const double *variables, uint64_t seed) {
    // The compiler sees to it that a step reads only what earlier ones wrote. This spares clearing the stack.
    static _Thread_local double stack[EXPRESSION_STACK];
    double *top = stack;
    for (size_t i = 0; i < expression->count; i++) {
        const ExpressionStep *step = &expression->steps[i];
        top -= step->inputs;
        *top = is_spoiled(step, top) ? NAN : apply(step, top, variables, seed);
        top++;
    }
    return stack[0];
}

bool expression_uses(const Expression *expression, size_t variable) {
    for (size_t i = 0; i < expression->count; i++)
        if (expression->steps[i].op == OP_VARIABLE && expression->steps[i].index == variable)
            return true;
    return false;
}
