// How much light a smooth surface reflects.
#pragma once

#include "math/lanes_math.h"

// Exact, for unpolarised light. `eta` is the far side's index over the near side's.
// Also gives the cosine of the refracted direction, which is 0 when all is reflected.
LANES_INLINE Floats fresnel_dielectric(Floats cosine, Floats eta, Floats *refracted_cosine) {
    Floats refracted = vsqrt_safe((eta * eta - 1 + cosine * cosine) / (eta * eta));
    Floats s = (cosine - eta * refracted) / (cosine + eta * refracted);
    Floats p = (eta * cosine - refracted) / (eta * cosine + refracted);
    *refracted_cosine = refracted;
    return vselect(refracted > 0, 0.5F * (s * s + p * p), vsplat(1));
}

// Schlick's approximation: how far the reflectance has gone from its value straight on to that at grazing.
LANES_INLINE Floats fresnel_schlick_share(Floats cosine) {
    Floats m = vclamp(1 - cosine, 0, 1), mm = m * m;
    return mm * mm * m;
}

LANES_INLINE Floats fresnel_straight_on(Floats eta) {
    Floats amplitude = (eta - 1) / (eta + 1);
    return amplitude * amplitude;
}
