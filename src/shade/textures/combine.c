// Textures with no pattern of their own: the ramp, the mix and vertex colours.
#include "shade/textures/node.h"

#include <stdio.h>

enum { MOST_STOPS = 256 };
enum { BLEND_LINEAR, BLEND_SMOOTH, BLEND_STEP };

typedef struct Stop {
    double value;
    Paint color;
} Stop;

static const Param STOP_PARAMS[] = {
    {PARAM(Stop, value, NUMBER, NULL, "The input at which this colour is reached"), .flags = PARAM_REQUIRED},
    {PARAM(Stop, color, COLOR, "1", "What the ramp gives there"), .flags = PARAM_TEXTURED},
};

static const ParamType STOP = {"ramp_stop", "One colour of a ramp texture", PARAM_TABLE(Stop, STOP_PARAMS)};

typedef struct Ramp {
    Level input;
    List stops;
    int interpolation;
} Ramp;

static const Param RAMP_PARAMS[] = {
    {PARAM(Ramp, input, NUMBER, NULL, "What chooses the colour"), .flags = PARAM_TEXTURED | PARAM_REQUIRED},
    {PARAM(Ramp, stops, LIST, "[{\"value\": 0, \"color\": 0}, {\"value\": 1, \"color\": 1}]",
           "From low to high; the first and last hold beyond themselves"),
     RANGE(1, MOST_STOPS), ITEMS(BLOCK, .block = &STOP)},
    {PARAM(Ramp, interpolation, ENUM, "\"linear\"", "How it goes from one stop to the next"),
     CHOICES("linear", "smooth", "step")},
};

static bool check_ramp(const void *values, Complaint *complaint) {
    const Ramp *ramp = values;
    const Stop *stops = ramp->stops.items;
    for (size_t i = 1; i < ramp->stops.count; i++) {
        if (stops[i].value >= stops[i - 1].value)
            continue;
        char key[sizeof complaint->key];
        snprintf(key, sizeof key, "stops[%zu].value", i);
        return param_complain(complaint, key, "%g comes after %g; list the stops from low to high",
                              stops[i].value, stops[i - 1].value);
    }
    return true;
}

static Vec3 evaluate_ramp(const TextureNode *node, const Lookup *lookup) {
    const Ramp *ramp = node->values;
    const Stop *low = ramp->stops.items, *last = low + ramp->stops.count - 1;
    const double input = lookup_level(lookup, &ramp->input);
    while (low < last && low[1].value <= input)
        low++;
    if (low == last || input <= low->value || ramp->interpolation == BLEND_STEP)
        return lookup_paint(lookup, &low->color);
    const double share = (input - low->value) / (low[1].value - low->value);
    return lookup_blend(lookup, &low->color, &low[1].color,
                        ramp->interpolation == BLEND_SMOOTH ? smooth_step(0, 1, share) : share);
}

const TextureType TEXTURE_TYPE_RAMP = {.params = {"ramp",
                                                  "Turns another texture's values into colours or numbers",
                                                  PARAM_TABLE(Ramp, RAMP_PARAMS), .check = check_ramp},
                                       .evaluate = evaluate_ramp,
                                       .placeless = true};

enum { MODE_BLEND, MODE_MULTIPLY, MODE_ADD };

typedef struct Mix {
    List colors;
    int mode;
    Level amount;
} Mix;

static const Param MIX_PARAMS[] = {
    TWO_COLORS(Mix, "[0, 1]", "What is mixed"),
    {PARAM(Mix, mode, ENUM, "\"blend\"",
           "Whether the second replaces the first, multiplies it or adds to it"),
     CHOICES("blend", "multiply", "add")},
    {PARAM(Mix, amount, NUMBER, NULL,
           "At 0 only the first shows; unless given, 0.5 to blend and otherwise 1"),
     RANGE(0, 1), .flags = PARAM_TEXTURED},
};

static Vec3 evaluate_mix(const TextureNode *node, const Lookup *lookup) {
    const double largest = 1e30; // products of products must still fit a float
    const Mix *mix = node->values;
    const Paint *paints = mix->colors.items;
    const double given = lookup_level(lookup, &mix->amount);
    const double amount = !isnan(given) ? scalar_clamp(given, 0, 1) : mix->mode == MODE_BLEND ? 0.5 : 1;
    if (mix->mode == MODE_BLEND || amount == 0)
        return lookup_between(lookup, mix->colors, amount);
    const Vec3 first = lookup_paint(lookup, &paints[0]), second = lookup_paint(lookup, &paints[1]);
    const Vec3 mixed = mix->mode == MODE_ADD
                           ? vec3_add_scaled(first, second, amount)
                           : vec3_mul(first, vec3_add_scaled(vec3_all(1 - amount), second, amount));
    return vec3_clamp(mixed, -largest, largest);
}

const TextureType TEXTURE_TYPE_MIX = {
    .params = {"mix", "Two textures combined, as far as a third says", PARAM_TABLE(Mix, MIX_PARAMS)},
    .evaluate = evaluate_mix,
    .placeless = true};

static Vec3 evaluate_vertex_color(const TextureNode *node, const Lookup *lookup) {
    (void)node;
    return lookup->point->vertex_color;
}

const TextureType TEXTURE_TYPE_VERTEX_COLOR = {
    .params = {.name = "vertex_color",
               .help = "The colours that the shape itself carries; white if it has none"},
    .evaluate = evaluate_vertex_color,
    .placeless = true};
