#include "math/lanes_math.h"
#include "render/camera_lanes.h"
#include "render/paths_lanes.h"

// From the pixel's centre.
LANES_INLINE Floats filter_offset(const FrameJob *job, Uints random) {
    if (job->aim == AIM_AT_CENTER)
        return vsplat(0);
    if (job->aim == AIM_EVENLY)
        return vunit(random) - 0.5F;
    Floats place = vunit(random) * (float)FILTER_STEPS;
    Ints step = vto_int(place);
    return vlerp(vgather(job->filter.offsets, step), vgather(job->filter.offsets + 1, step),
                 place - vto_float(step));
}

void paths_begin(const FrameJob *job, Batch *batch) {
    const float width = (float)job->image->width, height = (float)job->image->height;
    const Snapshot *snapshot = job->snapshot;
    const Enclosure *around = inside_top(snapshot, &snapshot->around_camera);
    const int32_t state =
        PATH_FROM_CAMERA | (inside_is_turbid(snapshot, &snapshot->around_camera) ? PATH_TURBID : 0);
    for (size_t i = 0; snapshot->traits & TRAIT_ENCLOSES && i < batch->count; i++)
        inside_copy(&batch->insides[i], &snapshot->around_camera);
    batch->rays.count = 0;
    batch->any_caught = false;
    for (size_t first = 0; first < batch->count; first += LANES) {
        Ints x = vload_int(batch->x + first), y = vload_int(batch->y + first);
        PathLanes path = {
            .throughput = v3_all(vsplat(1)),
            .sample = vlane_numbers() + (int32_t)first,
            .medium = vsplat_int(around ? around->material : NO_MEDIUM),
            .state = vsplat_int(state),
        };
        paths_seed(job, x, y, vload_int(batch->index + first), &path);
        RayLanes ray = {.reach = vsplat(RAY_ENDLESS),
                        .ignore = vsplat_int(HIDDEN_FROM_CAMERA),
                        .from_instance = vsplat_int(NO_HIT)};
        SobolPoint random = paths_random(&path, 0, RANDOM_PIXEL);
        SobolPoint lens =
            job->snapshot->camera.lens_radius > 0 ? paths_random(&path, 0, RANDOM_LENS) : random;
        if (snapshot->exposure > 0)
            ray.time = vunit(paths_random(&path, 0, RANDOM_TIME).x);
        camera_aim(snapshot, (vto_float(x) + 0.5F * (1 - width) + filter_offset(job, random.x)) * (2 / width),
                   (vto_float(y) + 0.5F * (1 - height) + filter_offset(job, random.y)) * (-2 / height),
                   ray.time, &lens, &ray.origin, &ray.direction);
        paths_append(batch, vbits(vfirst(batch->count - first)), &ray, &path);
        column_store(&batch->radiance, first, v3_all(vsplat(0)));
        vstore(batch->coverage + first, vsplat(1));
        vstore(batch->unshadowed + first, vsplat(-1));
        if (job->guided) {
            vstore_int(batch->guides.across + first, vto_int(vunit(random.x) * (float)FILTER_STEPS));
            vstore_int(batch->guides.down + first, vto_int(vunit(random.y) * (float)FILTER_STEPS));
        }
    }
}
