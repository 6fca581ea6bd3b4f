// Passes with a doubling stride reach far at little cost (Dammertz et al., "Edge-Avoiding A-Trous Wavelet
// Transform for fast Global Illumination Filtering", 2010). Afterwards, what they removed is compared with
// what they removed from pure noise, and the excess is given back, as by Wiener's filter. That saves detail
// that no feature shows, such as the shadows within foliage.
#include "render/smoothing.h"

// As in SmoothingPass. The variances of later passes are too low, since neighbours then share their noise.
static const float FIRST_TOLERANCE = 3.5F, LATER_TOLERANCE = 4.5F, SPREAD = 6, SOFT_TOLERANCE = 1.5F,
                   SOFT_SPREAD = 2;
// The noise's energy is only an estimate, and it is worse to give back noise than to lose detail.
static const float NOISE_MARGIN = 1.5F;

static SmoothingStage *const STEADY_VARIANCE[] = ISA_VERSIONS(steady_variance_row),
                             *const SMOOTH[] = ISA_VERSIONS(smooth_row),
                             *const BLUR[] = ISA_VERSIONS(blur_row);

void smoother_add_planes(Smoother *smoother, float **planes, int count) {
    const ptrdiff_t pitch = smoother_pitch(smoother);
    for (int i = 0; i < count; i++) {
        float *plane =
            memory_zeroed((size_t)pitch * (size_t)(smoother->height + 2 * SMOOTHING_MARGIN), sizeof *plane);
        ARRAY_PUSH(smoother->planes, plane);
        planes[i] = plane + SMOOTHING_MARGIN * (pitch + 1);
    }
}

Signal smoother_add_signal(Smoother *smoother) {
    Signal signal;
    smoother_add_planes(smoother, signal.channels, 3);
    smoother_add_planes(smoother, signal.noise, 3);
    smoother_add_planes(smoother, &signal.variance, 1);
    return signal;
}

void smoother_free(Smoother *smoother) {
    for (size_t i = 0; i < smoother->planes.count; i++)
        free(smoother->planes.items[i]);
    free(smoother->planes.items);
}

static void add_spares(Smoother *smoother) {
    if (smoother->steady_variance)
        return;
    smoother_add_planes(smoother, &smoother->steady_variance, 1);
    smoother->spares[0] = smoother_add_signal(smoother);
    smoother->spares[1] = smoother_add_signal(smoother);
}

static void swap(Signal *a, Signal *b) {
    const Signal kept = *a;
    *a = *b;
    *b = kept;
}

typedef struct Run {
    SmoothingStage *stage;
    const SmoothingPass *pass;
} Run;

static void run_row(void *context, size_t row, int worker) {
    (void)worker;
    const Run *run = context;
    run->stage(run->pass, (int)row);
}

static void run(SmoothingStage *stage, const SmoothingPass *pass) {
    pool_for(pass->smoother->pool, (size_t)pass->smoother->height, run_row, &(Run){stage, pass});
}

static void smooth_once(const SmoothingPass *pass) {
    run(STEADY_VARIANCE[pass->smoother->isa], pass);
    run(SMOOTH[pass->smoother->isa], pass);
}

// The energies of what `in` has beyond the first spare, and of the same for its noise.
static void measure_loss(const SmoothingPass *pass, int y) {
    const Signal *raw = &pass->in, *smooth = &pass->smoother->spares[0];
    const ptrdiff_t first = y * smoother_pitch(pass->smoother);
    for (ptrdiff_t at = first; at < first + pass->smoother->width; at++) {
        float loss = 0, noise = 0;
        for (int i = 0; i < 3; i++) {
            const float lost = raw->channels[i][at] - smooth->channels[i][at],
                        lost_noise = raw->noise[i][at] - smooth->noise[i][at];
            loss += lost * lost;
            noise += lost_noise * lost_noise;
        }
        const float weight = pass->from->trust[at] * pass->from->trust[at];
        pass->out.channels[0][at] = weight * loss;
        pass->out.channels[1][at] = weight * noise;
    }
}

// `in` holds those energies, and `out` is the raw signal.
static void restore_loss(const SmoothingPass *pass, int y) {
    const Signal *smooth = &pass->smoother->spares[0];
    const ptrdiff_t first = y * smoother_pitch(pass->smoother);
    for (ptrdiff_t at = first; at < first + pass->smoother->width; at++) {
        const float loss = pass->in.channels[0][at], noise = NOISE_MARGIN * pass->in.channels[1][at];
        const float share = loss > noise ? 1 - noise / loss : 0;
        for (int i = 0; i < 3; i++) {
            float *value = &pass->out.channels[i][at];
            *value = smooth->channels[i][at] + share * (*value - smooth->channels[i][at]);
        }
    }
}

static void restore(Smoother *smoother, const Signal *raw, const Features *sampled) {
    SmoothingPass pass = {smoother, .from = sampled, .in = *raw, .out = smoother->spares[1]};
    run(measure_loss, &pass);
    pass.in = (Signal){{pass.out.noise[0], pass.out.noise[1]}};
    for (pass.stride = 1; pass.stride <= 3; pass.stride++) {
        swap(&pass.in, &pass.out);
        run(BLUR[smoother->isa], &pass);
    }
    pass.in = pass.out;
    pass.out = *raw;
    run(restore_loss, &pass);
}

void smoother_smooth(Smoother *smoother, Signal *signal, const Features *sampled, const Features *fine) {
    add_spares(smoother);
    for (int stride = 1; stride <= SMOOTHING_LONGEST_STRIDE; stride *= 2) {
        const bool first = stride == 1;
        smooth_once(&(SmoothingPass){smoother, stride, first ? sampled : fine, fine,
                                     first ? *signal : smoother->spares[0], smoother->spares[1],
                                     first ? FIRST_TOLERANCE : LATER_TOLERANCE, SPREAD});
        swap(&smoother->spares[0], &smoother->spares[1]);
    }
    restore(smoother, signal, sampled);
}

void smoother_soften(Smoother *smoother, Signal *signal, const Features *sampled) {
    add_spares(smoother);
    smooth_once(&(SmoothingPass){smoother, 1, sampled, NULL, *signal, smoother->spares[0], SOFT_TOLERANCE,
                                 SOFT_SPREAD});
    swap(signal, &smoother->spares[0]);
}
