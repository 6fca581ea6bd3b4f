#include "base/version.h"

// The Makefile works it out. Tools that only read the code go without.
#ifndef SOURCES_CHECKSUM
#define SOURCES_CHECKSUM "unknown"
#endif

const char SOURCE_SUM[] = SOURCES_CHECKSUM;
