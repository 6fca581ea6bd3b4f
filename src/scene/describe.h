// The scene format in words, written from the parameter tables.
#pragma once

#include "base/text.h"

// The list of topics.
void describe_index(Text *text);
// Every block, family and type of that name.
bool describe_topic(const char *name, Text *text, Error *error);
// The reference page.
void describe_markdown(Text *text);
