#include "geom/swept/drawing.h"

void drawing_move(Drawing *drawing, Vec3 to) {
    drawing->pen = to;
    drawing->down = false;
}

void drawing_stroke(Drawing *drawing, int degree, const Vec3 *points, double weight) {
    Stroke stroke = {degree, !drawing->down, {{drawing->pen, 1}}};
    for (int i = 0; i < degree; i++)
        stroke.points[i + 1] = (ControlPoint){points[i], i == 0 ? weight : 1};
    ARRAY_PUSH(drawing->strokes, stroke);
    drawing->pen = points[degree - 1];
    drawing->down = true;
}

bool drawing_flatten(const Drawing *drawing, const Flattening *flattening, Outline *outline) {
    Flattening straight = *flattening;
    straight.segments = 1;
    for (size_t i = 0; i < drawing->strokes.count; i++) {
        const Stroke *stroke = &drawing->strokes.items[i];
        if (stroke->starts)
            outline_close(outline);
        if (!span_flatten(stroke->points, stroke->degree, stroke->degree == 1 ? &straight : flattening,
                          outline_loose_start(outline), &outline->points))
            return false;
    }
    outline_close(outline);
    return true;
}
