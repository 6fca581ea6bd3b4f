#pragma once

#define VERSION "0.1.0"

// A checksum of the source code. Saved state is a copy of memory, which only the same code can take back.
extern const char SOURCE_SUM[];
