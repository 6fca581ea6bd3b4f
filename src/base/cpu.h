// What this process may use of the machine.
#pragma once

#include "base/error.h"

typedef enum { ISA_BASELINE, ISA_AVX2, ISA_AVX512 } Isa;
enum { ISA_COUNT = ISA_AVX512 + 1 };

// Declares, and lists by Isa, the versions of a function that a *.lanes.c file defines.
#ifdef __x86_64__
#define ISA_DECLARE(Type, name) Type name##_baseline, name##_avx2, name##_avx512
#define ISA_VERSIONS(name)                                                                                   \
    { name##_baseline, name##_avx2, name##_avx512 }
#else
#define ISA_DECLARE(Type, name) Type name##_baseline
#define ISA_VERSIONS(name)                                                                                   \
    { name##_baseline }
#endif

const char *cpu_isa_name(Isa isa);
Isa cpu_best_isa(void);
// The best one, unless the environment variable ANIMRENDER_ISA names another.
bool cpu_choose_isa(Isa *isa, Error *error);

// The cores that the affinity mask and the container's quota leave to this process.
int cpu_thread_count(void);
// The tightest CPU quota, in cores rounded up, of the control groups that `membership` (a file like
// /proc/self/cgroup) names under the mount point `root`. 0 when there is none.
int cpu_quota(const char *membership, const char *root);

// On a clock that never jumps.
double cpu_seconds(void);
