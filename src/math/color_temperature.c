// Planck's law, seen through the CIE 1931 observer as fitted by Wyman, Sloan and Shirley ("Simple Analytic
// Approximations to the CIE XYZ Color Matching Functions", 2013).
#include "math/color.h"

// A bell with a width of its own on each side. Wavelengths are in nanometres.
static double lobe(double wavelength, double peak, double below, double above) {
    const double x = (wavelength - peak) / (wavelength < peak ? below : above);
    return scalar_exp(-x * x / 2);
}

static Vec3 observer(double w) {
    return (Vec3){1.056 * lobe(w, 599.8, 37.9, 31.0) + 0.362 * lobe(w, 442.0, 16.0, 26.7) -
                      0.065 * lobe(w, 501.1, 20.4, 26.2),
                  0.821 * lobe(w, 568.8, 46.9, 40.5) + 0.286 * lobe(w, 530.9, 16.3, 31.1),
                  1.217 * lobe(w, 437.0, 11.8, 36.0) + 0.681 * lobe(w, 459.0, 26.0, 13.8)};
}

Vec3 color_of_temperature(double kelvin) {
    const double second_radiation_constant = 1.438777e7; // nm K
    Vec3 xyz = vec3_all(0);
    for (int wavelength = 380; wavelength <= 780; wavelength += 10) {
        const double w = wavelength;
        xyz = vec3_add_scaled(
            xyz, observer(w),
            1 / (w * w * w * w * w * (scalar_exp(second_radiation_constant / (w * kelvin)) - 1)));
    }
    const Vec3 color = vec3_max(vec3_all(0), (Vec3){vec3_dot(xyz, (Vec3){3.2406, -1.5372, -0.4986}),
                                                    vec3_dot(xyz, (Vec3){-0.9689, 1.8758, 0.0415}),
                                                    vec3_dot(xyz, (Vec3){0.0557, -0.2040, 1.0570})});
    return vec3_scale(color, 1 / color_luminance(color));
}
