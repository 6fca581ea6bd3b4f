#include "simulated.h"

#include "expect.h"

const char *simulated_failure(Studio *studio, double time) {
    static Text message;
    Report report = {0};
    stage_set_time(&studio->stage, time, &report);
    text_clear(&message);
    report_print(&report, &studio->scene.document, &message);
    report_free(&report);
    return text_string(&message);
}

const Reading *simulated_at(Studio *studio, const char *name, double time) {
    static Reading readings[2];
    static int turn;
    assert_string_equal(simulated_failure(studio, time), "");
    Reading *reading = &readings[turn ^= 1];
    reading_free(reading);
    *reading = simulation_read(studio->stage.simulation, studio_node(studio, name), true);
    return reading;
}

const Geometry *simulated_geometry(Studio *studio, const char *name, double time) {
    assert_string_equal(simulated_failure(studio, time), "");
    return &stage_shape(&studio->stage, studio_node(studio, name))->geometry;
}

Vec3 simulated_mean(const Vec3 *vectors, size_t count) {
    Vec3 sum = {0};
    for (size_t i = 0; i < count; i++)
        sum = vec3_add(sum, vectors[i]);
    return vec3_scale(sum, 1 / (double)count);
}
