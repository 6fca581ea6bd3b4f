// Pixel filters. Samples are spread as the filter is, so each has weight 1 and belongs to one pixel.
#pragma once

typedef enum { FILTER_BOX, FILTER_TENT, FILTER_GAUSSIAN, FILTER_BLACKMAN_HARRIS } Filter;

enum { FILTER_STEPS = 256 };

// The inverse of the filter's cumulative distribution along one axis, in pixels from the centre.
typedef struct FilterTable {
    float offsets[FILTER_STEPS + 1];
} FilterTable;

void filter_tabulate(Filter filter, FilterTable *table);
