#include "render/oidn.h"

#include "base/text.h"

#include <dlfcn.h>
#include <string.h>

static const char LIBRARY[] = "libOpenImageDenoise.so.2";

// From its C interface, which keeps these for all of version 2.
enum { DEVICE_TYPE_CPU = 1, FORMAT_FLOAT3 = 3 };

struct Oidn {
    void *device;
    void *(*new_device)(int type);
    void (*set_device_int)(void *device, const char *name, int value);
    void (*set_device_bool)(void *device, const char *name, bool value);
    void (*commit_device)(void *device);
    int (*get_error)(void *device, const char **message);
    void (*release_device)(void *device);
    void *(*new_filter)(void *device, const char *type);
    void (*set_image)(void *filter, const char *name, void *pixels, int format, size_t width, size_t height,
                      size_t offset, size_t pixel_stride, size_t row_stride);
    void (*set_filter_bool)(void *filter, const char *name, bool value);
    void (*commit_filter)(void *filter);
    void (*execute_filter)(void *filter);
    void (*release_filter)(void *filter);
};

static const struct {
    const char *name;
    size_t offset;
} FUNCTIONS[] = {
    {"oidnNewDevice", offsetof(Oidn, new_device)},
    {"oidnSetDeviceInt", offsetof(Oidn, set_device_int)},
    {"oidnSetDeviceBool", offsetof(Oidn, set_device_bool)},
    {"oidnCommitDevice", offsetof(Oidn, commit_device)},
    {"oidnGetDeviceError", offsetof(Oidn, get_error)},
    {"oidnReleaseDevice", offsetof(Oidn, release_device)},
    {"oidnNewFilter", offsetof(Oidn, new_filter)},
    {"oidnSetSharedFilterImage", offsetof(Oidn, set_image)},
    {"oidnSetFilterBool", offsetof(Oidn, set_filter_bool)},
    {"oidnCommitFilter", offsetof(Oidn, commit_filter)},
    {"oidnExecuteFilter", offsetof(Oidn, execute_filter)},
    {"oidnReleaseFilter", offsetof(Oidn, release_filter)},
};

// It is never unloaded, since it leaves threads behind.
static void *load(Error *error) {
    const char *chosen = getenv("ANIMRENDER_OIDN"), *conda = getenv("CONDA_PREFIX");
    void *library = dlopen(chosen && *chosen ? chosen : LIBRARY, RTLD_NOW);
    if (library)
        return library;
    error_format(error, ERROR_RUNNING,
                 "cannot load Open Image Denoise 2: %s. Install it, as with \"micromamba create -p ~/oidn -c "
                 "conda-forge openimagedenoise\", "
                 "and set ANIMRENDER_OIDN to ~/oidn/lib/%s; or choose \"builtin\"",
                 dlerror(), LIBRARY);
    if ((chosen && *chosen) || !conda)
        return NULL;
    Text path = {0};
    text_printf(&path, "%s/lib/%s", conda, LIBRARY);
    library = dlopen(path.bytes, RTLD_NOW);
    text_free(&path);
    if (library)
        *error = (Error){0};
    return library;
}

static bool succeeded(const Oidn *oidn, Error *error) {
    const char *message = NULL;
    return !oidn->get_error(oidn->device, &message) ||
           error_running(error, "Open Image Denoise failed: %s", message ? message : "it gave no reason");
}

static bool start(Oidn *oidn, void *library, int threads, Error *error) {
    for (size_t i = 0; i < COUNT_OF(FUNCTIONS); i++) {
        void *function = dlsym(library, FUNCTIONS[i].name);
        if (!function)
            return error_running(
                error, "the library for Open Image Denoise lacks %s; point ANIMRENDER_OIDN to version 2",
                FUNCTIONS[i].name);
        memcpy((char *)oidn + FUNCTIONS[i].offset, &function, sizeof function);
    }
    oidn->device = oidn->new_device(DEVICE_TYPE_CPU);
    if (oidn->device) {
        oidn->set_device_int(oidn->device, "numThreads", threads);
        oidn->set_device_bool(oidn->device, "setAffinity", false);
        oidn->commit_device(oidn->device);
    }
    return succeeded(oidn, error) &&
           (oidn->device || error_running(error, "Open Image Denoise found no device"));
}

Oidn *oidn_open(int threads, Error *error) {
    void *library = load(error);
    Oidn *oidn = memory_zeroed(1, sizeof *oidn);
    if (library && start(oidn, library, threads, error))
        return oidn;
    oidn_close(oidn);
    return NULL;
}

void oidn_close(Oidn *oidn) {
    if (oidn && oidn->device)
        oidn->release_device(oidn->device);
    free(oidn);
}

bool oidn_denoise(Oidn *oidn, const Film *film, Image *image, Error *error) {
    const double brightest = 1e15; // one pixel that overflows inside it would ruin them all
    const size_t count = film_pixel_count(film);
    Float3 *albedo = memory_zeroed(count, sizeof *albedo), *normal = memory_zeroed(count, sizeof *normal);
    for (size_t i = 0; i < count; i++) {
        const Guide total = guide_sum_total(film_guides(film, i), film->covers);
        const Vec3 paint = vec3_add(vec3_from_float(total.albedo), vec3_from_float(total.glare));
        albedo[i] = vec3_to_float(vec3_clamp(vec3_scale(paint, 1 / scalar_max(total.weight, 1)), 0, 1));
        normal[i] = vec3_to_float(vec3_clamp(guide_normal(&total), -1, 1));
        image->pixels[i] = vec3_to_float(vec3_clamp(vec3_from_float(image->pixels[i]), 0, brightest));
    }
    void *filter = oidn->new_filter(oidn->device, "RT");
    if (filter) {
        const struct {
            const char *name;
            Float3 *pixels;
        } images[] = {
            {"color", image->pixels}, {"albedo", albedo}, {"normal", normal}, {"output", image->pixels}};
        for (size_t i = 0; i < COUNT_OF(images); i++)
            oidn->set_image(filter, images[i].name, images[i].pixels, FORMAT_FLOAT3, (size_t)image->width,
                            (size_t)image->height, 0, 0, 0);
        oidn->set_filter_bool(filter, "hdr", true);
        oidn->commit_filter(filter);
        oidn->execute_filter(filter);
        oidn->release_filter(filter);
    }
    for (size_t i = 0; image->alpha && i < count; i++) // it knows nothing of alpha
        if (image->alpha[i] == 0 && vec3_largest(film->pixels[i].radiance) == 0)
            image->pixels[i] = (Float3){0, 0, 0};
    free(albedo);
    free(normal);
    return succeeded(oidn, error);
}
