#include "geom/plants/species.h"

const Species SPECIES_PLAIN = {
    .iterations = 4,
    .habit = {.angle = 25,
              .step = 0.1,
              .radius = 0.02,
              .leaf_size = 0.1,
              .light_direction = {0, -1, 0},
              .shading = 0.1},
    .style =
        {.taper_power = 0.4, .leaf_width = 1, .leafy_length = INFINITY, .sides = 32, .bark_color = {1, 1, 1}},
};

// T is the bare trunk, and A(v) a shoot that has v metres still to grow. It puts out side shoots in a spiral,
// or forks. J bends it a little at random, and L is a leaf with its face to the sky.
static const char *const BROADLEAF_RULES[] = {
    "T(n) : n > 0 -> /(137.5) &(4 * random()) F(trunk / 4) L L L L T(n - 1)",
    "T(n) : n <= 0 -> [&(spread) A(0.9 * crown)] /(125) [&(spread) A(0.82 * crown)] /(110) "
    "[&(spread) A(0.86 * crown)] ^(6) A(crown)",
    "A(v) : v > 0.2 -> J F(0.16 + 0.07 * v) L L /(120 + 35 * random(1)) "
    "[&(spread * (0.85 + 0.4 * random(2))) A(v * (0.4 + 0.28 * random(3)))] A(0.93 * v - 0.16) : 5",
    "A(v) : v > 1 -> J F(0.16 + 0.07 * v) L L /(90) [&(0.5 * spread) A(0.8 * v - 0.16)] "
    "^(0.4 * spread) A(0.86 * v - 0.16)",
    "A(v) : v <= 0.2 -> J F(0.16) L L L",
    "J -> +(22 * random(1) - 11) &(22 * random(2) - 11)",
    "L -> [+(200 * random(1) - 100) &(60 * random(2) - 30) $ &(35 * random(3)) /(70 * random(4) - 35) "
    "~(0.75 + 0.5 * random(5))]",
};

static const Constant BROADLEAF_CONSTANTS[] = {{"trunk", 1.8}, {"crown", 6.5}, {"spread", 52}};

const Species SPECIES_BROADLEAF = {
    .axiom = "T(4)",
    .rules = {BROADLEAF_RULES, COUNT_OF(BROADLEAF_RULES)},
    .constants = {BROADLEAF_CONSTANTS, COUNT_OF(BROADLEAF_CONSTANTS)},
    .iterations = 60,
    .habit = {.angle = 25,
              .step = 0.1,
              .radius = 0.24,
              .leaf_size = 0.17,
              .tropism = {0, -0.08, 0},
              .light_direction = {0, -1, 0},
              .light_seeking = 0.08,
              .prune_below = 0.15,
              .shading = 0.05},
    .style = {.taper_power = 0.44,
              .leaf_width = 1,
              .leafy_length = 1.3,
              .sides = 32,
              .bark_color = {0.2, 0.13, 0.085}},
};

// T(n) is the leader, with n whorls W to come. B(n) is a bough of n stretches, which carries flat sprays S on
// both sides. N is a tuft of needles E.
static const char *const CONIFER_RULES[] = {
    "T(n) : n > 0 -> F(height / (whorls + 3)) N /(25 + 30 * random()) W(n, 6) T(n - 1)",
    "T(n) : n <= 0 -> F(0.5 * height / (whorls + 3)) N F(0.5 * height / (whorls + 3)) N",
    "W(n, k) : k > 0 -> /(50 + 20 * random(1)) [&(55 + 45 * sqrt(n / whorls) + 14 * random(2)) $ "
    "B(whorls * (n / whorls) ^ 0.93 * (0.55 + 0.2 * random(3)))] W(n, k - 1)",
    "B(n) : n > 0 -> +(8 * random(1) - 4) ^(2.5) F(width / whorls * 0.75) N [+(55) &(14) S(min(0.4 * n, 3))] "
    "[-(55) &(14) S(min(0.4 * n, 3))] B(n - 1)",
    "S(n) : n > 0 -> +(20 * random(1) - 10) &(12 * random(2)) F(0.14) N S(n - 1)",
    "N -> /(360 * random()) E /(72) E /(72) E /(72) E /(72) E $",
    "E -> [&(20 + 35 * random(1)) ~(0.8 + 0.4 * random(2))]",
};

static const Constant CONIFER_CONSTANTS[] = {{"height", 8}, {"width", 4.2}, {"whorls", 20}};

const Species SPECIES_CONIFER = {
    .axiom = "F(height / (whorls + 3)) N F(height / (whorls + 3)) N T(whorls)",
    .rules = {CONIFER_RULES, COUNT_OF(CONIFER_RULES)},
    .constants = {CONIFER_CONSTANTS, COUNT_OF(CONIFER_CONSTANTS)},
    .iterations = 100,
    .habit = {.angle = 25,
              .step = 0.1,
              .radius = 0.16,
              .leaf_size = 0.2,
              .light_direction = {0, -1, 0},
              .shading = 0.05},
    .style = {.taper_power = 0.5,
              .leaf_width = 0.22,
              .leafy_length = 1.8,
              .sides = 32,
              .bark_color = {0.17, 0.1, 0.065}},
};
