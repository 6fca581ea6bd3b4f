// Works out the slopes with which each kind of spline leaves and reaches its keys. They are per second, so
// keys that are unevenly spaced are passed without a jump in speed.
#include "base/memory.h"
#include "value/keys.h"

#include <string.h>

// One component of a track.
typedef struct Channel {
    const Keys *keys;
    Key *all;
    ptrdiff_t spans;
    int axis;
    bool wraps; // the last key joins the first
} Channel;

// From one key to the next.
typedef struct Span {
    double time, rise;
    int interpolation;
} Span;

// Beyond the ends are those of the loop, or else their mirror images.
static Span span_of(const Channel *channel, ptrdiff_t index) {
    const bool outside = index < 0 || index >= channel->spans;
    const ptrdiff_t spans = channel->spans, folded = (index + 2 * spans) % (2 * spans);
    index = folded < spans ? folded : channel->wraps ? folded - spans : 2 * spans - 1 - folded;
    const Key *key = &channel->all[index];
    const double rise = key[1].value[channel->axis] - key->value[channel->axis];
    return (Span){key[1].t - key->t, outside && channel->keys->loop == LOOP_PING_PONG ? -rise : rise,
                  key->interpolation};
}

// Kochanek and Bartels, 1984. With all three at 0 it is Catmull and Rom's.
static double tcb_slope(const Channel *channel, ptrdiff_t index, bool leaving) {
    const Key *key = &channel->all[index];
    const Span before = span_of(channel, index - 1), after = span_of(channel, index);
    const double tension = scalar_or(key->tension, scalar_or(channel->keys->tension, 0));
    const double bias = scalar_or(key->bias, scalar_or(channel->keys->bias, 0));
    const double corner =
        scalar_or(key->continuity, scalar_or(channel->keys->continuity, 0)) * (leaving ? 1 : -1);
    return (1 - tension) *
           ((1 + bias) * (1 + corner) * before.rise + (1 - bias) * (1 - corner) * after.rise) /
           (before.time + after.time);
}

static double smooth_slope(const Channel *channel, ptrdiff_t index) {
    const Span before = span_of(channel, index - 1), after = span_of(channel, index);
    return (before.rise + after.rise) / (before.time + after.time);
}

// Level at the ends and wherever the value turns back, and never steep enough to overshoot.
static double modest_slope(const Channel *channel, ptrdiff_t index) {
    const Span before = span_of(channel, index - 1), after = span_of(channel, index);
    const bool end = index == 0 || index == channel->spans;
    if (before.rise * after.rise <= 0 || (end && !channel->wraps))
        return 0;
    const double most = 3 * scalar_min(fabs(before.rise) / before.time, fabs(after.rise) / after.time);
    return scalar_clamp(smooth_slope(channel, index), -most, most);
}

// Whether a spline of this kind runs on through the key on that side.
static bool runs_on(const Channel *channel, ptrdiff_t span, int interpolation) {
    const bool outside = span < 0 || span >= channel->spans;
    return (!outside || channel->wraps || channel->keys->loop == LOOP_PING_PONG) &&
           span_of(channel, span).interpolation == interpolation;
}

// The acceleration matches across each key, and is 0 at a free end. Each sweep at least halves the error.
static void solve_natural(const Channel *channel, double *slopes) {
    const ptrdiff_t last = channel->spans;
    for (int sweep = 0; sweep < 60; sweep++) {
        for (ptrdiff_t i = 0; i <= last; i++) {
            const Span before = span_of(channel, i - 1), after = span_of(channel, i);
            const double left = runs_on(channel, i - 1, INTERPOLATION_NATURAL) ? 1 / before.time : 0;
            const double right = runs_on(channel, i, INTERPOLATION_NATURAL) ? 1 / after.time : 0;
            const double previous = i > 0 ? slopes[i - 1] : channel->wraps ? slopes[last - 1] : -slopes[1];
            const double next = i < last ? slopes[i + 1] : channel->wraps ? slopes[1] : -slopes[last - 1];
            if (left + right > 0)
                slopes[i] =
                    (left * (3 * before.rise * left - previous) + right * (3 * after.rise * right - next)) /
                    (2 * (left + right));
        }
    }
}

// The keys are the control points of a cubic B-spline whose knots are their times. This gives its slope at
// one, and how far from the key it passes. It goes through the key at a free end.
static double bspline_slope(const Channel *channel, ptrdiff_t index, double *miss) {
    const Span before = span_of(channel, index - 1), after = span_of(channel, index);
    const double both = before.time + after.time;
    const double behind = -before.rise * after.time / (both + span_of(channel, index - 2).time);
    const double ahead = after.rise * before.time / (both + span_of(channel, index + 1).time);
    const bool left = runs_on(channel, index - 1, INTERPOLATION_BSPLINE);
    const bool right = runs_on(channel, index, INTERPOLATION_BSPLINE);
    *miss = left && right ? (after.time * behind + before.time * ahead) / both : 0;
    return left && right ? 3 * (ahead - behind) / both
           : right       ? 3 * ahead / after.time
                         : -3 * behind / before.time;
}

static double slope_of(const Channel *channel, ptrdiff_t index, bool leaving, double natural) {
    const Key *key = &channel->all[index];
    const int axis = channel->axis;
    const Span span = span_of(channel, leaving ? index : index - 1);
    double in = key->in[0], out = key->out[0], miss;
    switch ((Interpolation)span.interpolation) {
    case INTERPOLATION_STEP:
    case INTERPOLATION_LINEAR:
        break;
    case INTERPOLATION_CATMULL_ROM:
        return smooth_slope(channel, index);
    case INTERPOLATION_TCB:
        return tcb_slope(channel, index, leaving);
    case INTERPOLATION_HERMITE:
        in = isnan(in) ? in : key->in[axis];
        out = isnan(out) ? out : key->out[axis];
        return scalar_or(leaving ? scalar_or(out, in) : scalar_or(in, out), smooth_slope(channel, index));
    case INTERPOLATION_BEZIER:
        in = isnan(key->handle_in[0]) ? NAN : (key->value[axis] - key->handle_in[axis]) / key->handle_in_time;
        out = isnan(key->handle_out[0]) ? NAN
                                        : (key->handle_out[axis] - key->value[axis]) / key->handle_out_time;
        return scalar_or(leaving ? scalar_or(out, in) : scalar_or(in, out), modest_slope(channel, index));
    case INTERPOLATION_NATURAL:
        return natural;
    case INTERPOLATION_BSPLINE:
        return bspline_slope(channel, index, &miss);
    }
    return 0;
}

// The first component says whether a slope was given, so it is written last.
static void prepare_channel(const Channel *channel, bool natural, bool bspline) {
    const size_t count = (size_t)channel->spans + 1;
    double *scratch = memory_zeroed(count, sizeof *scratch);
    if (natural)
        solve_natural(channel, scratch);
    for (ptrdiff_t i = 0; i <= channel->spans; i++) {
        const double in = slope_of(channel, i, false, scratch[i]),
                     out = slope_of(channel, i, true, scratch[i]);
        channel->all[i].in[channel->axis] = in;
        channel->all[i].out[channel->axis] = out;
    }
    for (ptrdiff_t i = 0; bspline && i <= channel->spans; i++)
        bspline_slope(channel, i, &scratch[i]);
    for (size_t i = 0; bspline && i < count; i++)
        channel->all[i].value[channel->axis] += scratch[i];
    free(scratch);
}

// Each becomes the quaternion on the near side of the one before, unless its slopes were written for it.
static void align_rotations(Key *all, size_t count) {
    Quat previous = quat_identity();
    for (Key *key = all; key < all + count; key++) {
        const double *v = key->value;
        Quat turn = isnan(v[3]) ? quat_from_degrees((Vec3){v[0], v[1], v[2]}) : quat_from_numbers(v);
        const bool shaped = !isnan(key->in[0]) || !isnan(key->out[0]) || !isnan(key->handle_in[0]) ||
                            !isnan(key->handle_out[0]);
        if (key > all && !shaped && quat_dot(turn, previous) < 0)
            turn = quat_scale(turn, -1);
        memcpy(key->value, &turn, sizeof turn);
        previous = turn;
    }
}

static double handle_time(double given, double span, int interpolation) {
    return interpolation == INTERPOLATION_BEZIER && !isnan(given) ? scalar_min(given, span) : span / 3;
}

void keys_prepare(Keys *keys) {
    Key *all = (Key *)keys->keys.items;
    const size_t count = keys->keys.count;
    bool natural = false, bspline = false, closed = true;
    for (Key *key = all; key < all + count; key++) {
        if (key->interpolation < 0)
            key->interpolation = keys->interpolation < 0 ? INTERPOLATION_LINEAR : keys->interpolation;
        key->ease = key->ease.type ? key->ease : keys->ease;
        natural |= key->interpolation == INTERPOLATION_NATURAL;
        bspline |= key->interpolation == INTERPOLATION_BSPLINE;
    }
    if (keys->dimensions == KEY_WIDTH)
        align_rotations(all, count);
    if (count < 2)
        return;
    for (size_t i = 0; i < count; i++) {
        const Key *before = &all[i ? i - 1 : 0], *after = &all[i + 1 < count ? i : i - 1];
        all[i].handle_in_time =
            handle_time(all[i].handle_in_time, before[1].t - before->t, before->interpolation);
        all[i].handle_out_time =
            handle_time(all[i].handle_out_time, after[1].t - after->t, after->interpolation);
    }
    for (int axis = 0; axis < keys->dimensions; axis++)
        closed &= fabs(all->value[axis] - all[count - 1].value[axis]) < 1e-9;
    // Angles that end a whole turn on join up too, so three angles wrap whether or not they are equal.
    const bool wraps = keys->dimensions == KEY_WIDTH ? closed && keys->loop == LOOP_REPEAT
                                                     : keys->loop == LOOP_REPEAT || keys->loop == LOOP_OFFSET;
    for (int axis = keys->dimensions; axis-- > 0;)
        prepare_channel(&(Channel){keys, all, (ptrdiff_t)count - 1, axis, wraps}, natural, bspline);
}
