// The contacts of a skin with colliders and rigid bodies.
#pragma once

#include "physics/elastic/elastic.h"

// Replaces `elastic->obstacles`. It needs the travels of this tick.
void obstacles_find(Elastic *elastic, const Tick *tick);
