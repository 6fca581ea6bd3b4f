#include "shade/texture.h"

static const ParamType COMMON = {.name = "texture",
                                 .help = "A colour or number that varies from place to place"};
static const ParamType *const TYPES[] = {NULL};

const ParamFamily TEXTURE_FAMILY = {"texture", TYPES, .common = &COMMON, .map = "textures"};
