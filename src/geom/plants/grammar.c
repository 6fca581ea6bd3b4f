#include "geom/plants/grammar.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

typedef struct RuleParser {
    const char *text;
    size_t at;
    const char *names[GRAMMAR_MAX_CONSTANTS + GRAMMAR_MAX_ARGUMENTS];
    size_t name_count;
    ARRAY(Module) modules;
    Arena *arena;
    Error error;
} RuleParser;

static bool locate(Error *error, size_t offset) {
    error_prefix(error, "at character %zu: ", offset + 1);
    return false;
}

#define fail(parser, ...)                                                                                    \
    (error_format(&(parser)->error, ERROR_INPUT, __VA_ARGS__), locate(&(parser)->error, (parser)->at))

static char peek(RuleParser *parser) {
    parser->at += strspn(parser->text + parser->at, " \t\r\n");
    return parser->text[parser->at];
}

static bool take(RuleParser *parser, const char *wanted) {
    peek(parser);
    bool found = strncmp(parser->text + parser->at, wanted, strlen(wanted)) == 0;
    parser->at += found ? strlen(wanted) : 0;
    return found;
}

static bool parse_expression(RuleParser *parser, Expression *expression) {
    return expression_compile_part(parser->text, &parser->at,
                                   (ExpressionNames){parser->names, parser->name_count}, parser->arena,
                                   expression, &parser->error);
}

static bool parse_symbol(RuleParser *parser, char *symbol) {
    *symbol = peek(parser);
    if (*symbol == '{' || *symbol == '}' || *symbol == '.')
        return fail(parser,
                    "the turtle draws no polygons; write ~ for a leaf, and give its shape as \"leaf\"");
    if (!isalnum((unsigned char)*symbol) && !(*symbol && strchr(TURTLE_SYMBOLS, *symbol)))
        return fail(parser, "expected a letter, a digit or one of %s", TURTLE_SYMBOLS);
    parser->at++;
    return true;
}

static bool parse_module(RuleParser *parser, Module *module) {
    *module = (Module){.offset = parser->at};
    if (!parse_symbol(parser, &module->symbol))
        return false;
    if (peek(parser) != '(')
        return true;
    if (strchr("[]|$%", module->symbol))
        return fail(parser, "%c takes no arguments; remove them", module->symbol);
    parser->at++;
    Expression arguments[GRAMMAR_MAX_ARGUMENTS];
    do {
        if (module->argument_count == GRAMMAR_MAX_ARGUMENTS)
            return fail(parser, "a symbol takes at most %d arguments", GRAMMAR_MAX_ARGUMENTS);
        if (!parse_expression(parser, &arguments[module->argument_count++]))
            return false;
    } while (take(parser, ","));
    module->arguments = arena_copy(parser->arena, arguments, module->argument_count * sizeof *arguments);
    return take(parser, ")") || fail(parser, "expected \",\" or \")\"");
}

static bool parse_successor(RuleParser *parser, Rule *rule) {
    parser->modules.count = 0;
    size_t open = 0, outermost = 0;
    for (char next; (next = peek(parser)) && next != ':';) {
        if (next == ']' && !open)
            return fail(parser, "this ] closes nothing; add a [ before it");
        outermost = open ? outermost : parser->at;
        open += (next == '[') - (next == ']');
        Module module;
        if (!parse_module(parser, &module))
            return false;
        ARRAY_PUSH(parser->modules, module);
    }
    if (open) {
        parser->at = outermost;
        return fail(parser, "this [ is never closed; add a ]");
    }
    rule->length = parser->modules.count;
    rule->successor = arena_copy(parser->arena, parser->modules.items, rule->length * sizeof(Module));
    return true;
}

static bool parse_parameters(RuleParser *parser, Rule *rule) {
    do {
        peek(parser);
        const size_t length = expression_name_length(parser->text + parser->at);
        if (!length)
            return fail(parser, "expected the name of a parameter, as in A(x, y)");
        if (rule->parameter_count == GRAMMAR_MAX_ARGUMENTS)
            return fail(parser, "a symbol takes at most %d parameters", GRAMMAR_MAX_ARGUMENTS);
        const char *name = arena_substring(parser->arena, parser->text + parser->at, length);
        for (size_t i = parser->name_count - rule->parameter_count; i < parser->name_count; i++)
            if (strcmp(parser->names[i], name) == 0)
                return fail(parser, "two parameters are named \"%.40s\"; rename one", name);
        parser->names[parser->name_count++] = name;
        rule->parameter_count++;
        parser->at += length;
    } while (take(parser, ","));
    return take(parser, ")") || fail(parser, "expected \",\" or \")\"");
}

static bool parse_rule(RuleParser *parser, Rule *rule) {
    if (peek(parser) == '[' || peek(parser) == ']')
        return fail(parser, "brackets cannot be rewritten; start the rule with another symbol");
    if (!parse_symbol(parser, &rule->symbol) || (take(parser, "(") && !parse_parameters(parser, rule)))
        return false;
    if (peek(parser) == '<' || peek(parser) == '>')
        return fail(parser, "rules cannot look at their neighbours; pass what they need as parameters");
    if (take(parser, ":") && !take(parser, "*") && !parse_expression(parser, &rule->condition))
        return false;
    if (!take(parser, "->"))
        return fail(parser,
                    "expected \"->\"; a rule rewrites one symbol, as in \"A(x) : x > 1 -> F(x) A(x - 1)\"");
    if (!parse_successor(parser, rule) || (take(parser, ":") && !parse_expression(parser, &rule->weight)))
        return false;
    return !peek(parser) || fail(parser, "expected the rule to end after its weight");
}

bool grammar_blame(const Grammar *grammar, const Rule *rule, const Error *error, Complaint *complaint) {
    char key[sizeof complaint->key] = "axiom";
    if (rule != &grammar->axiom)
        snprintf(key, sizeof key, "rules[%td]", rule - grammar->rules);
    return param_complain(complaint, key, "%s", error->message);
}

// The axiom comes after the rules.
static const Rule *rule_at(const Grammar *grammar, size_t index) {
    return index < grammar->rule_count ? &grammar->rules[index] : &grammar->axiom;
}

// A symbol that the turtle ignores, and that its rules just miss, is surely a slip.
static bool check_modules(const Grammar *grammar, Complaint *complaint) {
    unsigned counts_taken[128] = {0}; // by symbol, a bit for each
    for (size_t i = 0; i < grammar->rule_count; i++)
        counts_taken[(unsigned char)grammar->rules[i].symbol] |= 1U << grammar->rules[i].parameter_count;
    bool draws = false;
    for (size_t i = 0; i <= grammar->rule_count; i++) {
        const Rule *rule = rule_at(grammar, i);
        for (size_t k = 0; k < rule->length; k++) {
            const Module *module = &rule->successor[k];
            const unsigned taken = counts_taken[(unsigned char)module->symbol];
            draws |= strchr("FG~", module->symbol) != NULL;
            if (!taken || taken >> module->argument_count & 1 || strchr(TURTLE_SYMBOLS, module->symbol))
                continue;
            Error error;
            error_format(&error, ERROR_INPUT, "the rule for %c takes %d argument(s), but this has %d",
                         module->symbol, __builtin_ctz(taken), module->argument_count);
            locate(&error, module->offset);
            return grammar_blame(grammar, rule, &error, complaint);
        }
    }
    return draws || param_complain(complaint, "",
                                   "nothing here draws; use F for a stretch of branch, or ~ for a leaf");
}

bool grammar_compile(Grammar *grammar, const char *axiom, List rules, Complaint *complaint) {
    const char *const *texts = rules.items;
    size_t length = strlen(axiom);
    for (size_t i = 0; i < rules.count; i++)
        length += strlen(texts[i]);
    if (length > GRAMMAR_MAX_LENGTH)
        return param_complain(complaint, "",
                              "the axiom and the rules pass the limit of %d characters; shorten them",
                              GRAMMAR_MAX_LENGTH);
    grammar->rules = arena_alloc(&grammar->arena, rules.count, sizeof(Rule));
    grammar->rule_count = rules.count;
    RuleParser parser = {axiom, .name_count = grammar->constant_count, .arena = &grammar->arena};
    for (size_t i = 0; i < grammar->constant_count; i++)
        parser.names[i] = grammar->constants[i].name;
    Rule *rule = &grammar->axiom;
    bool done = parse_successor(&parser, rule) &&
                (!peek(&parser) || fail(&parser, "the axiom takes no weight or condition; remove it"));
    for (size_t i = 0; done && i < rules.count; i++) {
        parser.text = texts[i];
        parser.at = 0;
        parser.name_count = grammar->constant_count;
        rule = &grammar->rules[i];
        done = parse_rule(&parser, rule);
    }
    free(parser.modules.items);
    return done ? check_modules(grammar, complaint) : grammar_blame(grammar, rule, &parser.error, complaint);
}

bool grammar_uses_constant(const Grammar *grammar, size_t constant) {
    for (size_t i = 0; i <= grammar->rule_count; i++) {
        const Rule *rule = rule_at(grammar, i);
        if (expression_uses(&rule->condition, constant) || expression_uses(&rule->weight, constant))
            return true;
        for (size_t k = 0; k < rule->length; k++)
            for (int argument = 0; argument < rule->successor[k].argument_count; argument++)
                if (expression_uses(&rule->successor[k].arguments[argument], constant))
                    return true;
    }
    return false;
}

void grammar_free(Grammar *grammar) {
    arena_free(&grammar->arena);
}
