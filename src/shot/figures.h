// The figures of all a stage's shapes, each kept for as long as its shape stays the same.
#pragma once

#include "shot/figure.h"
#include "shot/stage.h"

// Zero has none yet. It serves one stage.
typedef struct Figures {
    ARRAY(struct Sitter) sitters; // one for each shape
    int *of_node;                 // a place among them, or -1
    double exposure;
    uint32_t step_count; // of the samples
    size_t builds;       // of figures so far
} Figures;

// Takes the geometry of the shapes that change while the shutter is open. The stage must be posed at its
// opening, and is left there with its shapes brought up to date.
bool figures_sample(Figures *figures, Stage *stage, double exposure, Report *report);
// Of a node that has a shape. It is made when it is first asked for, and lasts until the next sampling.
const Figure *figures_get(Figures *figures, int node, Accelerator accelerator, Pool *pool);
void figures_free(Figures *figures);
