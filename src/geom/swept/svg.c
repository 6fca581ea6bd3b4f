// The path data of SVG 1.1, section 8.3.
#include "geom/swept/drawing.h"

#include <ctype.h>
#include <string.h>

#define DIGITS "0123456789"
#define GAPS " \t\r\n\f,"

typedef struct Parser {
    const char *data, *at;
    Drawing *drawing;
    Vec3 start;      // of the subpath
    Vec3 handle;     // the last control point before the pen
    int last_degree; // of the stroke that it belongs to, or 0 if there is none to mirror
    Error *error;
} Parser;

static bool expected(const Parser *parser, const char *what) {
    if (!*parser->at)
        return error_input(parser->error, "the path data ends where %s should follow", what);
    int shown = 0; // plain characters only, so as not to cut one in half
    while (shown < 12 && parser->at[shown] >= ' ' && parser->at[shown] <= '~')
        shown++;
    return error_input(parser->error, "expected %s at character %td of the path data, but found \"%.*s\"",
                       what, parser->at - parser->data + 1, shown ? shown : 1, shown ? parser->at : "?");
}

// A number ends where it cannot go on, so "1-2.5.5" is three.
static bool read_number(Parser *parser, double *value) {
    parser->at += strspn(parser->at, GAPS);
    const char *digits = parser->at + (*parser->at == '-' || *parser->at == '+');
    if (!strspn(digits + (*digits == '.'), DIGITS))
        return expected(parser, "a number");
    char *end;
    *value = strtod(parser->at, &end);
    if (digits[0] == '0' && (digits[1] == 'x' || digits[1] == 'X'))
        return expected(parser, "a decimal number");
    if (fabs(*value) > PARAM_LARGEST)
        return expected(parser, "a number no larger than 1e12");
    parser->at = end;
    return true;
}

static bool read_flag(Parser *parser, bool *flag) {
    parser->at += strspn(parser->at, GAPS);
    if (*parser->at != '0' && *parser->at != '1')
        return expected(parser, "an arc's flag, 0 or 1,");
    *flag = *parser->at++ == '1';
    return true;
}

static bool read_points(Parser *parser, Vec3 origin, int count, Vec3 *points) {
    for (int i = 0; i < count; i++) {
        Vec3 offset = {0};
        if (!read_number(parser, &offset.x) || !read_number(parser, &offset.y))
            return false;
        points[i] = vec3_add(origin, offset);
    }
    return true;
}

// The ellipse is found where it is a unit circle, and drawn as conics of up to a quarter turn.
static void draw_arc(Drawing *drawing, Vec3 radii, Vec3 turn, bool large, bool positive, Vec3 to) {
    const Vec3 middle = vec3_lerp(drawing->pen, to, 0.5);
    const Vec3 offset = flat_rotate(vec3_sub(to, middle), (Vec3){turn.x, -turn.y, 0});
    Vec3 half = {offset.x / radii.x, offset.y / radii.y, 0}; // of the chord
    const double reach = vec3_length(half), way = positive ? 1 : -1;
    if (!(reach > 1e-12 && reach < 1e24)) {
        drawing_stroke(drawing, 1, &to, 1);
        return;
    }
    if (reach > 1) { // the radii grow until the ellipse spans the chord
        radii = vec3_scale(radii, reach);
        half = vec3_normalize(half);
    }
    const double sine = scalar_min(reach, 1), cosine = (large ? -1 : 1) * sqrt(1 - sine * sine);
    const Vec3 center = vec3_scale(flat_left(vec3_normalize(half)), way * cosine);
    const Vec3 spoke = vec3_scale(vec3_add(half, center), -1);
    const double degrees = 2 * scalar_degrees(scalar_atan2(sine, cosine));
    const int count = (int)scalar_max(ceil(degrees / 90 - 1e-6), 1);
    const double step = way * degrees / count, weight = flat_direction(step / 2).x;
    for (int i = 1; i <= count; i++) {
        Vec3 points[] = {vec3_scale(flat_rotate(spoke, flat_direction((i - 0.5) * step)), 1 / weight),
                         flat_rotate(spoke, flat_direction(i * step))};
        for (int k = 0; k < 2; k++)
            points[k] = vec3_add(middle, flat_rotate(vec3_mul(vec3_add(center, points[k]), radii), turn));
        points[1] = i == count ? to : points[1];
        drawing_stroke(drawing, 2, points, weight);
    }
}

static bool read_arc(Parser *parser, Vec3 origin) {
    Vec3 radii = {0}, to = {0};
    double degrees = 0;
    bool large = false, positive = false;
    if (!read_points(parser, vec3_all(0), 1, &radii) || !read_number(parser, &degrees) ||
        !read_flag(parser, &large) || !read_flag(parser, &positive) || !read_points(parser, origin, 1, &to))
        return false;
    draw_arc(parser->drawing, vec3_abs(radii), flat_direction(degrees), large, positive, to);
    parser->last_degree = 0;
    return true;
}

static bool read_stroke(Parser *parser, char command, Vec3 origin) {
    const Vec3 pen = parser->drawing->pen;
    const int degree = strchr("CS", command) ? 3 : strchr("QT", command) ? 2 : 1;
    const bool mirrored = command == 'S' || command == 'T';
    Vec3 points[3] = {pen};
    if (mirrored && parser->last_degree == degree)
        points[0] = vec3_add(pen, vec3_sub(pen, parser->handle));
    if (command == 'H' || command == 'V') {
        double *value = command == 'H' ? &points[0].x : &points[0].y;
        if (!read_number(parser, value))
            return false;
        *value += command == 'H' ? origin.x : origin.y;
    } else if (!read_points(parser, origin, degree - mirrored, points + mirrored)) {
        return false;
    }
    drawing_stroke(parser->drawing, degree, points, 1);
    parser->handle = points[degree > 1 ? degree - 2 : 0];
    parser->last_degree = degree;
    return true;
}

static bool read_command(Parser *parser, char letter) {
    const char command = (char)toupper((unsigned char)letter);
    const Vec3 origin = command == letter ? vec3_all(0) : parser->drawing->pen;
    if (command == 'A')
        return read_arc(parser, origin);
    if (command != 'M' && command != 'Z')
        return read_stroke(parser, command, origin);
    if (command == 'M' && !read_points(parser, origin, 1, &parser->start))
        return false;
    drawing_move(parser->drawing, parser->start);
    parser->last_degree = 0;
    return true;
}

bool drawing_add_svg(Drawing *drawing, const char *data, Error *error) {
    Parser parser = {data, data + strspn(data, GAPS), drawing, .error = error};
    if (*parser.at != 'M' && *parser.at != 'm')
        return expected(&parser, "the command M, which starts a path,");
    char implied = 0; // the command for numbers that have no letter of their own
    while (*(parser.at += strspn(parser.at, GAPS))) {
        char letter = implied;
        if (strchr("MmZzLlHhVvCcSsQqTtAa", *parser.at))
            letter = *parser.at++;
        else if (!implied || !strchr(DIGITS "+-.", *parser.at))
            return expected(&parser, "a command (M, L, H, V, C, S, Q, T, A or Z)");
        if (!read_command(&parser, letter))
            return false;
        if (drawing->strokes.count > DRAWING_MAX_STROKES)
            return error_input(error, "the path has more than the limit of %d lines and curves; split it up",
                               DRAWING_MAX_STROKES);
        implied = (char)(letter == 'M'                    ? 'L'
                         : letter == 'm'                  ? 'l'
                         : letter == 'Z' || letter == 'z' ? 0
                                                          : letter);
    }
    return true;
}
