// The sky's keys. It becomes a sun and an environment, which do their own sampling.
#include "shade/lights/sky.h"
#include "shade/light_lanes.h"

static const Param PARAMS[] = {
    {PARAM(Sky, elevation, NUMBER, "35",
           "The sun's height above the horizon; twilight lasts until about -10"),
     .unit = "degrees"},
    {PARAM(Sky, azimuth, NUMBER, "230", "Where the sun stands: 0 is towards -Z, 90 +X, 180 +Z and 270 -X"),
     .unit = "degrees"},
    {PARAM(Sky, haze, NUMBER, "1", "Dust and droplets: 0 is mountain air, 1 a clear day and 10 a milky one"),
     RANGE(0, 30)},
    {PARAM(Sky, ground_color, COLOR, "[0.22, 0.2, 0.17]", "The colour of the land below the horizon")},
    {PARAM(Sky, sun_size, NUMBER, "0.53",
           "The sun's width, which softens shadows and leaves its strength alone"),
     RANGE(0, 90), .unit = "degrees"},
    {PARAM(Sky, sun_intensity, NUMBER, "1", "Multiplies the direct sunlight alone"), RANGE(0, 1e6)},
    {PARAM(Sky, adaptation, NUMBER, "0.6",
           "How far dusk is brightened, as it is by the eye: 0 leaves it as dark as it is"),
     RANGE(0, 1)},
};

const LightType LANES_NAME(light_sky) = {
    .params = {"sky", "Daylight with a sun. At an intensity of 1, a white floor has a radiance near 1",
               PARAM_TABLE(Sky, PARAMS)},
    .add = sky_add,
};
