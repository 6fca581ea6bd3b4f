#include "base/cpu.h"

#include "base/file.h"
#include "base/pool.h"

#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

const char *cpu_isa_name(Isa isa) {
    static const char *const NAMES[ISA_COUNT] = {"baseline", "avx2", "avx512"};
    return NAMES[isa];
}

Isa cpu_best_isa(void) {
#ifdef __x86_64__
    if (!(__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2")))
        return ISA_BASELINE;
    if (!(__builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") &&
          __builtin_cpu_supports("avx512vl")))
        return ISA_AVX2;
    return ISA_AVX512;
#else
    return ISA_BASELINE;
#endif
}

bool cpu_choose_isa(Isa *isa, Error *error) {
    const char *wanted = getenv("ANIMRENDER_ISA");
    *isa = cpu_best_isa();
    if (!wanted || !*wanted)
        return true;
    for (Isa candidate = ISA_BASELINE; candidate <= ISA_AVX512; candidate++) {
        if (strcasecmp(wanted, cpu_isa_name(candidate)) != 0)
            continue;
        if (candidate > *isa)
            return error_input(error, "ANIMRENDER_ISA: this processor lacks %s; its best is %s", wanted,
                               cpu_isa_name(*isa));
        *isa = candidate;
        return true;
    }
    return error_input(error, "ANIMRENDER_ISA: unknown value \"%s\"; choose baseline, avx2 or avx512",
                       wanted);
}

enum { CGROUP_FILE_LIMIT = 1 << 20 };

// The number at position `index` in the file, or 0 where there is none, as for "max".
static double read_number(const char *folder, const char *name, int index) {
    Text path = {0}, content = {0};
    Error ignored;
    double number = 0;
    text_printf(&path, "%s/%s", folder, name);
    if (file_read(path.bytes, CGROUP_FILE_LIMIT, &content, &ignored)) {
        char *cursor = content.bytes;
        for (int i = 0; i <= index; i++)
            number = strtod(cursor, &cursor);
    }
    text_free(&path);
    text_free(&content);
    return number;
}

// A limit on any ancestor binds too, and inside a container only the top of the path may exist.
static double tightest_quota(const char *root, const char *controller, const char *group) {
    Text folder = {0};
    text_printf(&folder, "%s/%s", root, controller);
    const size_t top = folder.length;
    text_add(&folder, group);
    double tightest = INFINITY;
    for (char *cut = folder.bytes + folder.length; cut; cut = strrchr(folder.bytes + top, '/')) {
        *cut = '\0';
        bool unified = !*controller;
        double quota = read_number(folder.bytes, unified ? "cpu.max" : "cpu.cfs_quota_us", 0);
        double period = read_number(folder.bytes, unified ? "cpu.max" : "cpu.cfs_period_us", unified);
        if (quota > 0 && period > 0)
            tightest = fmin(tightest, quota / period);
    }
    text_free(&folder);
    return tightest;
}

int cpu_quota(const char *membership, const char *root) {
    Text content = {0};
    Error ignored;
    double tightest = INFINITY;
    char *lines = file_read(membership, CGROUP_FILE_LIMIT, &content, &ignored) ? content.bytes : NULL;
    // Each line reads "id:controllers:path"; version 2 leaves the controllers empty.
    for (char *line; (line = strsep(&lines, "\n"));) {
        strsep(&line, ":");
        char *controllers = strsep(&line, ":");
        for (char *name; line && (name = strsep(&controllers, ","));)
            if (!*name || strcmp(name, "cpu") == 0)
                tightest = fmin(tightest, tightest_quota(root, name, line));
    }
    text_free(&content);
    return tightest < POOL_MAX_THREADS ? (int)ceil(tightest) : 0;
}

int cpu_thread_count(void) {
    long count = sysconf(_SC_NPROCESSORS_ONLN);
#ifdef __linux__
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        count = CPU_COUNT(&allowed);
#endif
    int quota = cpu_quota("/proc/self/cgroup", "/sys/fs/cgroup");
    if (quota && quota < count)
        count = quota;
    return count < 1 ? 1 : count > POOL_MAX_THREADS ? POOL_MAX_THREADS : (int)count;
}

double cpu_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
