#include "value/formula.h"

#include "math/scalar.h"

const Formula *formula_keep(const Formula *formula, Arena *arena) {
    Formula *kept = arena_copy(arena, formula, sizeof *formula);
    kept->inputs = arena_copy(arena, formula->inputs, (size_t)formula->input_count * sizeof(FormulaInput));
    return kept;
}

static double evaluate_at(const Formula *formula, Vec3 point, double time) {
    double variables[FORMULA_MAX_INPUTS];
    for (int i = 0; i < formula->input_count; i++) {
        const FormulaInput *input = &formula->inputs[i];
        variables[i] = input->axis ? vec3_axis(point, input->axis - 1) : input->constant;
        if (input->sample)
            input->sample(input->source, time, &variables[i]);
    }
    return expression_evaluate(&formula->expression, variables, 0);
}

static double evaluate(const Formula *formula, double time) {
    return evaluate_at(formula, vec3_all(0), time);
}

Vec3 field_at(const Field *field, Vec3 point, double time) {
    double result[3];
    for (int i = 0; i < 3; i++) {
        const Formula *formula = field->components[i];
        const double value = formula->expression.count ? evaluate_at(formula, point, time) : 0;
        result[i] = scalar_clamp(scalar_or(value, 0), formula->min, formula->max);
    }
    return (Vec3){result[0], result[1], result[2]};
}

bool formula_check(const Formula *formula, double time, Error *error) {
    const double value = evaluate(formula, time), rounding = 1e-12;
    if (isnan(value))
        return error_input(error, "is not a number; look for 0 / 0, or the root or log of a negative number");
    if (isinf(value))
        return error_input(error, "is infinite; look for a division by 0");
    if (formula->above_min && value <= formula->min)
        return error_input(error, "is %.10g, but must be more than %.10g", value, formula->min);
    if (value < formula->min - rounding)
        return error_input(error, "is %.10g, but must be at least %.10g", value, formula->min);
    if (value > formula->max + rounding)
        return error_input(error, "is %.10g, but must be at most %.10g", value, formula->max);
    return true;
}

void formula_sample(const void *formula, double time, double *result) {
    const Formula *own = formula;
    const double value = evaluate(own, time);
    double kept = scalar_clamp(scalar_or(value, 0), own->min, own->max);
    if (own->above_min && kept == own->min)
        kept += 1e-9;
    for (int i = 0; i < own->dimensions; i++)
        result[i] = kept;
}

void formula_sample_freely(const void *formula, double time, double *result) {
    *result = evaluate(formula, time);
}

void formula_time(const void *fps, double time, double *result) {
    (void)fps;
    *result = time;
}

// Whole at the time of a frame, which the product alone need not be.
void formula_frame(const void *fps, double time, double *result) {
    const double rate = *(const double *)fps, nearest = round(time * rate);
    *result = nearest / rate == time ? nearest : time * rate;
}
