#include "physics/collider.h"

static const Param COLLIDER_PARAMS[] = {
    {PARAM(ColliderParams, friction, NUMBER, "0.5", "A contact has the geometric mean of its two sides'"),
     RANGE(0, 100)},
    {PARAM(ColliderParams, restitution, NUMBER, "0.3",
           "The share of speed that a bounce keeps; a contact has the lower of its two sides'"),
     RANGE(0, 1)},
};

const ParamType COLLIDER_TYPE = {"collider", "Makes all that is simulated bounce off an object",
                                 PARAM_TABLE(ColliderParams, COLLIDER_PARAMS)};
