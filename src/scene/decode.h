// Text as editors save it, turned into UTF-8.
#pragma once

#include "base/text.h"

// Takes UTF-8 with or without a byte-order mark, UTF-16 in either order, and failing those Latin-1.
void decode_text(Text *text);
