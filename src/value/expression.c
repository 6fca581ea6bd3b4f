// Compiles by precedence climbing, and works out at once whatever depends only on numbers.
#include "base/memory.h"
#include "base/text.h"
#include "math/scalar.h"
#include "value/expression_code.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { LONGEST_SHOWN = 40 };

typedef struct Parser {
    const char *text, *at;
    ExpressionNames names;
    ARRAY(ExpressionStep) steps;
    int depth, stacked;
    Error *error;
} Parser;

typedef enum {
    BIND_CHOICE,
    BIND_OR,
    BIND_AND,
    BIND_EQUALITY,
    BIND_ORDER,
    BIND_SUM,
    BIND_PRODUCT,
    BIND_POWER,
} Binding;

typedef struct Operator {
    const char *spelling;
    Binding binding;
    ExpressionOp op;
} Operator;

// A spelling comes before those that it starts with.
static const Operator OPERATORS[] = {
    {"?", BIND_CHOICE, OP_SELECT},     {"||", BIND_OR, OP_OR},
    {"&&", BIND_AND, OP_AND},          {"==", BIND_EQUALITY, OP_EQUAL},
    {"!=", BIND_EQUALITY, OP_UNEQUAL}, {"<=", BIND_ORDER, OP_AT_MOST},
    {">=", BIND_ORDER, OP_AT_LEAST},   {"<", BIND_ORDER, OP_LESS},
    {">", BIND_ORDER, OP_GREATER},     {"+", BIND_SUM, OP_ADD},
    {"-", BIND_SUM, OP_SUBTRACT},      {"*", BIND_PRODUCT, OP_MULTIPLY},
    {"/", BIND_PRODUCT, OP_DIVIDE},    {"%", BIND_PRODUCT, OP_MODULO},
    {"^", BIND_POWER, OP_POWER},
};

static bool locate(Parser *parser, const char *place) {
    error_prefix(parser->error, "at character %td: ", place - parser->text + 1);
    return false;
}

#define fail_at(parser, place, ...)                                                                          \
    (error_format((parser)->error, ERROR_INPUT, __VA_ARGS__), locate(parser, place))

size_t expression_name_length(const char *text) {
    size_t length = 0;
    while (isalpha((unsigned char)text[length]) || text[length] == '_' ||
           (length && isdigit((unsigned char)text[length])))
        length++;
    return length;
}

static char peek(Parser *parser) {
    parser->at += strspn(parser->at, " \t\r\n");
    return *parser->at;
}

static bool take(Parser *parser, char wanted) {
    bool found = peek(parser) == wanted;
    parser->at += found;
    return found;
}

static bool fail_unexpected(Parser *parser, const char *expected) {
    char found = peek(parser);
    if (!found)
        return fail_at(parser, parser->at, "expected %s, but the text ends", expected);
    if (!isgraph((unsigned char)found))
        return fail_at(parser, parser->at, "expected %s; use plain ASCII", expected);
    return fail_at(parser, parser->at, "expected %s, but found \"%c\"", expected, found);
}

static bool emit(Parser *parser, ExpressionStep step) {
    parser->stacked += 1 - step.inputs;
    if (parser->stacked > EXPRESSION_STACK || parser->steps.count == EXPRESSION_MAX_STEPS)
        return fail_at(parser, parser->at, "the expression passes the limit of %d %s; shorten it",
                       parser->stacked > EXPRESSION_STACK ? EXPRESSION_STACK : EXPRESSION_MAX_STEPS,
                       parser->stacked > EXPRESSION_STACK ? "waiting values" : "operations");
    ARRAY_PUSH(parser->steps, step);
    ExpressionStep *first = parser->steps.items + parser->steps.count - 1 - step.inputs;
    bool constant = step.inputs && step.op != OP_RANDOM;
    for (int i = 0; i < step.inputs; i++)
        constant &= first[i].op == OP_NUMBER;
    if (constant) {
        double number = expression_evaluate(&(Expression){first, step.inputs + 1U}, NULL, 0);
        *first = (ExpressionStep){OP_NUMBER, .number = number};
        parser->steps.count -= step.inputs;
    }
    return true;
}

static bool parse(Parser *parser, Binding loosest);

static bool parse_number(Parser *parser) {
    char *end;
    double number = strtod(parser->at, &end);
    if (end == parser->at)
        return fail_unexpected(parser, "a number");
    if (!isfinite(number))
        return fail_at(parser, parser->at, "the number is too large");
    parser->at = end;
    return emit(parser, (ExpressionStep){OP_NUMBER, .number = number});
}

static bool is_named(const char *name, const char *start, size_t length) {
    return strncmp(name, start, length) == 0 && !name[length];
}

static const ExpressionFunction *find_function(const char *start, size_t length) {
    for (const ExpressionFunction *function = EXPRESSION_FUNCTIONS; function->name; function++)
        if (is_named(function->name, start, length))
            return function;
    return NULL;
}

static void offer(Guess *guess, Text *all, const char *name) {
    guess_offer(guess, name);
    text_printf(all, "%s%s", all->length ? ", " : "", name);
}

static bool fail_unknown(Parser *parser, const char *start, size_t length, bool called) {
    char typed[LONGEST_SHOWN + 1];
    snprintf(typed, sizeof typed, "%.*s", length < LONGEST_SHOWN ? (int)length : LONGEST_SHOWN, start);
    if (!called && find_function(start, length))
        return fail_at(parser, start, "\"%s\" is a function; write %s(...)", typed, typed);
    if (called && strcmp(typed, "if") == 0)
        return fail_at(parser, start, "write a choice as test ? a : b");
    if (!called && strcmp(typed, "e") == 0)
        return fail_at(parser, start, "unknown name \"e\"; write exp(x) for its powers");
    Guess guess = {.typed = typed};
    Text all = {0};
    for (size_t i = 0; called && EXPRESSION_FUNCTIONS[i].name; i++)
        offer(&guess, &all, EXPRESSION_FUNCTIONS[i].name);
    for (size_t i = 0; !called && i <= parser->names.count; i++)
        offer(&guess, &all, i < parser->names.count ? parser->names.items[i] : "pi");
    const char *kind = called ? "function" : "name";
    if (guess.best)
        fail_at(parser, start, "unknown %s \"%s\"; did you mean \"%s\"?", kind, typed, guess.best);
    else
        fail_at(parser, start, "unknown %s \"%s\"; choose from %.600s", kind, typed, text_string(&all));
    text_free(&all);
    return false;
}

static bool parse_call(Parser *parser, const char *start, size_t length) {
    const ExpressionFunction *function = find_function(start, length);
    if (!function)
        return fail_unknown(parser, start, length, true);
    int count = 0;
    for (; !take(parser, ')'); count++) {
        if (count && !take(parser, ','))
            return fail_unexpected(parser, "\",\" or \")\"");
        if (!parse(parser, BIND_CHOICE))
            return false;
    }
    if (count != function->least && function->least == function->most)
        return fail_at(parser, start, "%s takes %d argument%s, but has %d", function->name, function->least,
                       function->least == 1 ? "" : "s", count);
    if (count < function->least || count > function->most)
        return fail_at(parser, start, "%s takes %d to %d arguments, but has %d", function->name,
                       function->least, function->most, count);
    return emit(parser, (ExpressionStep){function->of_one || function->of_many ? OP_CALL : OP_RANDOM,
                                         (uint8_t)count, (uint32_t)(function - EXPRESSION_FUNCTIONS)});
}

static bool parse_name(Parser *parser, size_t length) {
    const char *start = parser->at;
    parser->at += length;
    if (take(parser, '('))
        return parse_call(parser, start, length);
    for (size_t i = parser->names.count; i-- > 0;)
        if (is_named(parser->names.items[i], start, length))
            return emit(parser, (ExpressionStep){OP_VARIABLE, .index = (uint32_t)i});
    if (is_named("pi", start, length))
        return emit(parser, (ExpressionStep){OP_NUMBER, .number = PI});
    return fail_unknown(parser, start, length, false);
}

static bool parse_operand(Parser *parser) {
    if (take(parser, '('))
        return parse(parser, BIND_CHOICE) && (take(parser, ')') || fail_unexpected(parser, "\")\""));
    if (take(parser, '-'))
        return parse(parser, BIND_POWER) && emit(parser, (ExpressionStep){OP_NEGATE, 1});
    if (take(parser, '!'))
        return parse(parser, BIND_POWER) && emit(parser, (ExpressionStep){OP_NOT, 1});
    if (take(parser, '+'))
        return parse(parser, BIND_POWER);
    if (isdigit((unsigned char)*parser->at) || *parser->at == '.')
        return parse_number(parser);
    size_t length = expression_name_length(parser->at);
    return length ? parse_name(parser, length) : fail_unexpected(parser, "a number, a name or \"(\"");
}

// Leaves `*found` NULL at the end of the expression. Fails at what other languages would take as an operator.
static bool find_operator(Parser *parser, const Operator **found) {
    const char next = peek(parser), *at = parser->at;
    *found = NULL;
    if (strncmp(at, "->", 2) == 0)
        return true;
    if (strncmp(at, "**", 2) == 0)
        return fail_at(parser, at, "write ^ for a power");
    for (size_t i = 0; i < COUNT_OF(OPERATORS) && !*found; i++)
        if (strncmp(at, OPERATORS[i].spelling, strlen(OPERATORS[i].spelling)) == 0)
            *found = &OPERATORS[i];
    if (!*found && (next == '=' || next == '&' || next == '|'))
        return fail_at(parser, at, "\"%c\" is not an operator; did you mean \"%c%c\"?", next, next, next);
    const size_t word = expression_name_length(at);
    if (is_named("and", at, word) || is_named("or", at, word))
        return fail_at(parser, at, "write && for \"and\", and || for \"or\"");
    if (isalnum((unsigned char)next) || next == '(')
        return fail_at(parser, at, "an operator is missing here; write * to multiply");
    return true;
}

static bool parse_right_side(Parser *parser, const Operator *infix) {
    if (infix->op == OP_SELECT)
        return parse(parser, BIND_CHOICE) && (take(parser, ':') || fail_unexpected(parser, "\":\"")) &&
               parse(parser, BIND_CHOICE) && emit(parser, (ExpressionStep){OP_SELECT, 3});
    return parse(parser, infix->op == OP_POWER ? BIND_POWER : infix->binding + 1) &&
           emit(parser, (ExpressionStep){infix->op, 2});
}

static bool parse(Parser *parser, Binding loosest) {
    if (++parser->depth > EXPRESSION_MAX_DEPTH)
        return fail_at(parser, parser->at, "the expression nests more than %d deep; flatten it",
                       EXPRESSION_MAX_DEPTH);
    if (!parse_operand(parser))
        return false;
    for (const Operator *infix, *last = NULL;; last = infix) {
        if (!find_operator(parser, &infix))
            return false;
        if (!infix || infix->binding < loosest)
            break;
        if (last && last->binding == BIND_ORDER && infix->binding == BIND_ORDER)
            return fail_at(parser, parser->at, "comparisons do not chain; write a < b && b < c");
        parser->at += strlen(infix->spelling);
        if (!parse_right_side(parser, infix))
            return false;
    }
    parser->depth--;
    return true;
}

bool expression_compile_part(const char *text, size_t *offset, ExpressionNames names, Arena *arena,
                             Expression *expression, Error *error) {
    Parser parser = {text, text + *offset, names, .error = error};
    bool done = parse(&parser, BIND_CHOICE);
    if (done) {
        expression->count = parser.steps.count;
        expression->steps =
            arena_copy(arena, parser.steps.items, parser.steps.count * sizeof(ExpressionStep));
        *offset = (size_t)(parser.at - text);
    }
    free(parser.steps.items);
    return done;
}

bool expression_compile(const char *text, ExpressionNames names, Arena *arena, Expression *expression,
                        Error *error) {
    size_t end = 0;
    return expression_compile_part(text, &end, names, arena, expression, error) &&
           (!text[end] || fail_unexpected(&(Parser){text, text + end, .error = error}, "an operator"));
}

size_t expression_gather(Expression *expression, int *sources) {
    ExpressionStep *steps = (ExpressionStep *)expression->steps; // compiled into the caller's arena
    size_t count = 0;
    for (ExpressionStep *step = steps; step < steps + expression->count; step++) {
        const bool dice = step->op == OP_RANDOM && !step->inputs;
        if (!dice && step->op != OP_VARIABLE)
            continue;
        size_t slot = 0;
        while (slot < count && (dice || sources[slot] != (int)step->index))
            slot++;
        count += slot == count;
        sources[slot] = dice ? EXPRESSION_DICE : (int)step->index;
        *step = (ExpressionStep){OP_VARIABLE, .index = (uint32_t)slot};
    }
    return count;
}
