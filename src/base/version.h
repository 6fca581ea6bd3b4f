#pragma once

#define VERSION "0.1.0"

// A checksum of the source code. A frame's checkpoint must be finished by the code that began it.
extern const char SOURCE_SUM[];
