// A solid made of many surfaces: the triangles of a mesh, the balls of a point cloud or the operands of CSG.
//
// Its owner gathers the nearest few events, where the line crosses any of the surfaces. Counting them in
// order tells when the line is inside. Events within rounding of each other count as one, so that flush
// faces leave neither skin nor wall. If the few are not enough, it gathers again from where they ended:
// any number of crossings needs only a fixed piece of stack.
#pragma once

#include "geom/solid.h"

enum { GATHERING_ROOM = 32 };

// Events are ordered by t, and then by the surface that they come from.
typedef struct Mark {
    double t;
    uint32_t source;
} Mark;

typedef struct Event {
    Crossing crossing;
    uint32_t source; // of surfaces that coincide, the highest is seen
    bool cutter;     // it belongs to something taken away; `entering` is already reversed
} Event;

// Entries less exits, for the surfaces that add and for the cutters.
typedef struct Depth {
    int body, cut;
} Depth;

typedef struct Gathering {
    double after; // the owner looks from here to `until.t`, which falls as events arrive
    Mark from, until;
    Depth depth; // at `from`; the owner adds whatever holds the point at `after` and reports no entry
    size_t count, room;
    Event events[GATHERING_ROOM];
} Gathering;

// An event that is not after `from` only changes the depth.
void gathering_add(Gathering *gathering, const Event *event);
// Says that events after t may be missing.
void gathering_stop_at(Gathering *gathering, double t);

typedef enum {
    INSIDE_ENOUGH,  // in at least `needed` bodies, and no cutter
    INSIDE_NONZERO, // by winding number
    INSIDE_ODD,
} InsideRule;

// Comes first in the data of a solid whose `cross` is compound_cross.
typedef struct Compound {
    Solid solid;
    void (*gather)(const void *data, const Line *line, Gathering *gathering);
    // Optional: stands in for solid_slack.
    double (*slack)(const void *data, const Line *line, const Crossing *crossing);
    InsideRule rule;
    int needed;
    double margin; // events further apart than this never count as one
} Compound;

// What is known of a line from `after` on.
typedef struct Passage {
    bool inside;    // just past `after`
    size_t count;   // of crossings written
    double horizon; // beyond `after`; no crossing up to here was left out
} Passage;

// Does one gathering's worth of work, so that the cost of nested compounds adds up instead of multiplying.
Passage compound_passage(const Compound *compound, const Line *line, double after, double before,
                         Crossing *crossings, size_t room);
size_t compound_cross(const void *data, const Line *line, double after, double before, Crossing *crossings,
                      size_t room);

// NULL if the solid is of another kind.
static inline const Compound *solid_compound(const Solid *solid) {
    return solid->type->cross == compound_cross ? solid->data : NULL;
}

// How far along the line, in t, the rounding of the solid's dimensions to floats could move a crossing.
double solid_slack(const Solid *solid, const Line *line, const Crossing *crossing);
// A margin that covers the solid's slack for all but the most grazing lines.
double solid_margin(const Solid *solid);
