#include "render/settings.h"

#include "render/passes.h"

#include <limits.h>

enum { MOST_PIXELS = 1 << 28, LONGEST_SIDE = 32768 };

static const Param IMAGE_PARAMS[] = {
    {PARAM(ImageSettings, width, INT, "960", "Of the picture"), RANGE(1, LONGEST_SIDE), .unit = "pixels"},
    {PARAM(ImageSettings, height, INT, "540", "Of the picture"), RANGE(1, LONGEST_SIDE), .unit = "pixels"},
    {PARAM(ImageSettings, filter, ENUM, "\"blackman_harris\"",
           "How a pixel weighs the light around its centre"),
     CHOICES("box", "tent", "gaussian", "blackman_harris")},
    {PARAM(ImageSettings, exposure, NUMBER, "0", "Brightens PNG and JPEG files; each stop doubles the light"),
     RANGE(-64, 64), .unit = "stops"},
    {PARAM(ImageSettings, tonemap, ENUM, "\"filmic\"",
           "How PNG and JPEG files fit in bright light: like film, keeping colours true, or by clipping"),
     CHOICES("filmic", "neutral", "none")},
    {PARAM(ImageSettings, background, COLOR, NULL,
           "What the camera sees behind the objects, in place of the lights; a texture fills the frame"),
     .flags = PARAM_TEXTURED},
    {PARAM(ImageSettings, bit_depth, INT, "8", "Bits per channel in PNG files: 8 or 16"), RANGE(8, 16)},
    {PARAM(ImageSettings, dither, BOOL, "true", "Hides the bands in smooth gradients")},
    {PARAM(ImageSettings, jpeg_quality, INT, "92", "Higher gives larger and truer JPEG files"),
     RANGE(1, 100)},
    {PARAM(ImageSettings, exr_precision, ENUM, "\"half\"", "Of colours in EXR files: 16 or 32 bits"),
     CHOICES("half", "float")},
    {PARAM(ImageSettings, transparent, BOOL, "false",
           "Leaves out the sky or background, and gives PNG and EXR files an alpha channel")},
    {PARAM(ImageSettings, crop, LIST, NULL,
           "Renders only [x, y, width, height], counted from the top left corner"),
     ITEMS(INT, RANGE(0, LONGEST_SIDE)), .unit = "pixels"},
    {PARAM(ImageSettings, passes, LIST, NULL,
           "For compositing: layers of an EXR file, or else files beside the picture"),
     ITEMS(ENUM, CHOICES(PASS_NAMES))},
};

Window settings_window(const ImageSettings *image) {
    const int *crop = image->crop.items;
    return image->crop.count ? (Window){crop[0], crop[1], crop[2], crop[3]}
                             : (Window){0, 0, image->width, image->height};
}

static bool check_crop(const ImageSettings *image, Complaint *complaint) {
    if (image->crop.count != 0 && image->crop.count != 4)
        return param_complain(complaint, "crop", "takes four numbers: x, y, width and height");
    const Window window = settings_window(image);
    if (!window.width || !window.height)
        return param_complain(complaint, "crop", "holds no pixels; give a width and height of at least 1");
    if (window.left + window.width > image->width || window.top + window.height > image->height)
        return param_complain(
            complaint, "crop", "needs a picture of %d x %d, but it is %d x %d; move or shrink the crop",
            window.left + window.width, window.top + window.height, image->width, image->height);
    return true;
}

static bool check_image(const void *values, Complaint *complaint) {
    const ImageSettings *image = values;
    if (image->bit_depth != 8 && image->bit_depth != 16)
        return param_complain(complaint, "bit_depth", "must be 8 or 16");
    if ((long)image->width * image->height > MOST_PIXELS)
        return param_complain(complaint, "width",
                              "%d x %d is past the limit of %d pixels; make the picture smaller",
                              image->width, image->height, MOST_PIXELS);
    return check_crop(image, complaint);
}

const ParamType IMAGE_SETTINGS_TYPE = {"image", "The picture, and how it is stored",
                                       PARAM_TABLE(ImageSettings, IMAGE_PARAMS), .check = check_image};

static const Param RENDER_PARAMS[] = {
    {PARAM(RenderSettings, integrator, ENUM, "\"path\"", "How light is followed"),
     CHOICES("path", "whitted", "radiosity", "preview")},
    {PARAM(RenderSettings, quality, ENUM, "\"good\"",
           "Sets spp, noise_threshold, clamp and denoise, where they are left out"),
     CHOICES("draft", "good", "final", "unbiased")},
    {PARAM(RenderSettings, spp, INT, NULL,
           "The most samples that a pixel gets; four times as many halve the noise"),
     RANGE(1, 1 << 24)},
    {PARAM(RenderSettings, max_bounces, INT, "16", "Scatterings on a path; 1 is direct light only"),
     RANGE(0, 10000)},
    {PARAM(RenderSettings, roulette, BOOL, "true", "Ends dim paths early at random, without bias")},
    {PARAM(RenderSettings, sampling, ENUM, "\"mis\"",
           "How lights are found: by both ways weighted together, or by one wherever it can; only the noise "
           "differs"),
     CHOICES("mis", "light", "bsdf")},
    {PARAM(RenderSettings, patch_size, NUMBER, NULL,
           "The longest edge of a radiosity patch; by default it suits the scene's size"),
     NOT_NEGATIVE, .flags = PARAM_FIXED | PARAM_ABOVE_MIN, .unit = "m"},
    {PARAM(RenderSettings, wireframe, BOOL, "false",
           "A preview shows the edges of triangles, and a grid on exact shapes")},
    {PARAM(RenderSettings, seed, INT, "0", "Chooses the noise"), RANGE(0, INT_MAX)},
    {PARAM(RenderSettings, accelerator, ENUM, "\"bvh\"",
           "The tree that finds what a ray hits; all give the same picture, and bvh is fastest"),
     CHOICES("bvh", "octree", "bsp")},
    {PARAM(RenderSettings, noise_threshold, NUMBER, NULL,
           "A pixel stops once its noise is this share of white; with 0 all get every sample"),
     RANGE(0, 1), .flags = PARAM_FIXED},
    {PARAM(RenderSettings, clamp, NUMBER, NULL,
           "The most radiance that a sample takes from bounced light, against fireflies; 0 is no limit"),
     NOT_NEGATIVE, .flags = PARAM_FIXED},
    {PARAM(RenderSettings, roughen, NUMBER, NULL,
           "The least roughness that bounced light meets, which blurs caustics; by default 0.2, or 0 if "
           "clamp is 0"),
     RANGE(0, 1), .flags = PARAM_FIXED},
    {PARAM(RenderSettings, denoise, ENUM, NULL,
           "The filter that removes noise: our own, or Open Image Denoise"),
     CHOICES("none", "builtin", "oidn")},
    {PARAM(
         RenderSettings, noise_pattern, ENUM, NULL,
         "Whether all frames take the same random numbers, against flicker; by default they do if denoised"),
     CHOICES("fixed", "fresh")},
    {PARAM(RenderSettings, time_limit, NUMBER, "0",
           "A frame stops taking samples after this long, so its bytes depend on the machine; 0 is no limit"),
     NOT_NEGATIVE, .flags = PARAM_FIXED, .unit = "s"},
};

static bool follows_paths(const RenderSettings *render) {
    return render->integrator == INTEGRATOR_PATH || render->integrator == INTEGRATOR_RADIOSITY;
}

RenderSettings settings_complete(const RenderSettings *render, const ImageSettings *image) {
    static const struct {
        int spp;
        double noise_threshold, clamp;
        Denoiser denoise;
    } QUALITIES[] = {[QUALITY_DRAFT] = {8, 0, 4, DENOISE_BUILTIN},
                     [QUALITY_GOOD] = {64, 0.03, 10, DENOISE_BUILTIN},
                     [QUALITY_FINAL] = {512, 0.01, 40, DENOISE_BUILTIN},
                     [QUALITY_UNBIASED] = {64, 0, 0, DENOISE_NONE}};
    RenderSettings full = *render;
    if (full.spp < 0)
        full.spp = QUALITIES[full.quality].spp;
    if (isnan(full.noise_threshold))
        full.noise_threshold = QUALITIES[full.quality].noise_threshold;
    if (isnan(full.clamp))
        full.clamp = QUALITIES[full.quality].clamp * scalar_pow(2, -image->exposure);
    if (isnan(full.roughen))
        full.roughen = full.clamp > 0 ? 0.2 : 0;
    if (full.denoise < 0)
        full.denoise = (int)QUALITIES[full.quality].denoise;
    if (!follows_paths(&full)) // so that --preview works on any scene
        full.denoise = DENOISE_NONE;
    if (full.noise_pattern < 0)
        full.noise_pattern = full.denoise == DENOISE_NONE ? NOISE_FRESH : NOISE_FIXED;
    return full;
}

static bool check_render(const void *values, Complaint *complaint) {
    const RenderSettings *render = values;
    if (render->wireframe && render->integrator != INTEGRATOR_PREVIEW)
        return param_complain(complaint, "wireframe",
                              "is only drawn by the preview integrator; add --preview, or remove it");
    if (render->integrator == INTEGRATOR_WHITTED && render->denoise > DENOISE_NONE)
        return param_complain(complaint, "denoise", "needs the path or radiosity integrator; remove it");
    return true;
}

const ParamType RENDER_SETTINGS_TYPE = {"render", "How much work goes into a frame",
                                        PARAM_TABLE(RenderSettings, RENDER_PARAMS), .check = check_render};

static const Param FOG_PARAMS[] = {
    {PARAM(Fog, scattering, COLOR, "0", "How fast light is turned aside; 0.02 is a haze and 0.3 a thick fog"),
     .unit = "1/m"},
    {PARAM(Fog, absorption, COLOR, "0", "How fast light is lost"), .unit = "1/m"},
    {PARAM(Fog, emission, COLOR, "0", "Radiance that each metre gives off")},
    {PARAM(Fog, anisotropy, NUMBER, "0", "The mean cosine of a scattering: near 1, lights get haloes"),
     RANGE(-0.99, 0.99)},
    {PARAM(Fog, radius, NUMBER, "50",
           "How far it reaches from the camera; the sun and sky shine in from there"),
     RANGE(1e-6, 1e9), .unit = "m"},
};

const ParamType FOG_TYPE = {"fog", "Even fog throughout the scene", PARAM_TABLE(Fog, FOG_PARAMS)};
