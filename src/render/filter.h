// Pixel filters, in two forms. Either samples are spread as the filter is, so that each has weight 1 and
// belongs to one pixel, or they are spread evenly and shared among the nine pixels around.
#pragma once

typedef enum { FILTER_BOX, FILTER_TENT, FILTER_GAUSSIAN, FILTER_BLACKMAN_HARRIS } Filter;

enum { FILTER_STEPS = 256 };

// Along one axis.
typedef struct FilterTable {
    float offsets[FILTER_STEPS + 1]; // the inverse of the cumulative distribution, in pixels from the centre
    float shares[FILTER_STEPS];      // what a sample at each step across its pixel gives to the next pixel
    float mean_share;
} FilterTable;

void filter_tabulate(Filter filter, FilterTable *table);
