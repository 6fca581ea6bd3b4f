// The places along a path where a sweep has a cross-section, each with a frame that turns as little as it
// can.
#pragma once

#include "geom/swept/detail.h"

enum { ROUTE_MAX_STATIONS = 500000 };

// Right-handed, with z along the path.
typedef struct Frame {
    Vec3 x, y, z;
    Vec3 shear; // a point p of the cross-section lies dot(p, shear) further along, to meet a mitre
    Vec3 bend;  // the path's curvature, in x and y
} Frame;

typedef struct Station {
    CurveSample sample;
    double share; // of the path's length
    Frame before, after;
    bool crease;
} Station;

// A station that is wanted whatever the path's shape.
typedef struct Stop {
    double share;
    bool crease;
} Stop;

typedef struct RouteRequest {
    const Ruler *ruler;
    Flattening flattening;
    const Stop *stops; // ascending
    size_t stop_count;
    bool closed;
    Vec3 up;      // the first frame's y is as near this as it can be
    double reach; // of the cross-section from the path
} RouteRequest;

// Release it with free(route.stations.items), even after a failure.
typedef struct Route {
    ARRAY(Station) stations; // with both ends, even where they meet; none if the path has no length
    double shortfall; // in degrees: the turn about a closed path that takes its last frame to its first
} Route;

bool route_create(const RouteRequest *request, Route *route, Detail *detail, Complaint *complaint);
