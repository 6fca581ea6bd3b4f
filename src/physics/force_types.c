#include "physics/forces.h"

static const ParamType *const FORCE_TYPES[] = {NULL};

const ParamFamily FORCE_FAMILY = {"force", FORCE_TYPES};
