// No rule looks at its neighbours, so each symbol can be followed to the end before the next. That gives the
// string that rewriting in parallel would, without ever holding an earlier one.
// A symbol's random numbers come from its line of descent, so a change to one branch leaves the rest alone.
#include "geom/plants/derive.h"

#include "math/random.h"

typedef struct Derivation {
    const Grammar *grammar;
    double variables[GRAMMAR_MAX_CONSTANTS + GRAMMAR_MAX_ARGUMENTS];
    const Rule *first_rule[128], *next_rule[GRAMMAR_MAX_RULES]; // chains, by symbol
    Commands *commands;
    uint32_t open; // the innermost [, whose `close` holds the one round it until it is closed
    size_t work, stretches, leaves;
    Complaint *complaint;
} Derivation;

typedef struct Symbol {
    const Module *module;
    double arguments[GRAMMAR_MAX_ARGUMENTS];
    uint64_t identity;
} Symbol;

static void bind(Derivation *derivation, const Symbol *symbol) {
    memcpy(derivation->variables + derivation->grammar->constant_count, symbol->arguments,
           sizeof symbol->arguments);
}

static double evaluate(Derivation *derivation, const Expression *expression, const Symbol *symbol) {
    derivation->work += expression->count;
    return expression->count ? expression_evaluate(expression, derivation->variables, symbol->identity) : 1;
}

static bool fail_value(const Derivation *derivation, const Rule *rule, const char *what, double value) {
    Error error;
    if (isnan(value))
        error_format(&error, ERROR_INPUT, "%s is not a number; look for 0 / 0 or the root of a negative",
                     what);
    else
        error_format(&error, ERROR_INPUT, "%s comes to %g, which is out of range", what, value);
    return grammar_blame(derivation->grammar, rule, &error, derivation->complaint);
}

static bool fail_limit(const Derivation *derivation, int limit, const char *what) {
    return param_complain(
        derivation->complaint, "iterations",
        "the rules grow past the limit of %d %s; use fewer iterations, or stop them with a condition", limit,
        what);
}

// Each rule that applies takes over with its share of the weight so far. `*chosen` stays NULL if none does.
static bool choose_rule(Derivation *derivation, const Symbol *symbol, const Rule **chosen) {
    Random random = {~symbol->identity};
    double total = 0;
    bind(derivation, symbol);
    for (const Rule *rule = derivation->first_rule[(unsigned char)symbol->module->symbol]; rule;
         rule = derivation->next_rule[rule - derivation->grammar->rules]) {
        derivation->work++;
        if (rule->parameter_count != symbol->module->argument_count)
            continue;
        const double holds = evaluate(derivation, &rule->condition, symbol);
        if (isnan(holds))
            return fail_value(derivation, rule, "the condition", holds);
        const double weight = holds != 0 ? evaluate(derivation, &rule->weight, symbol) : 0;
        if (!(weight >= 0 && weight <= PARAM_LARGEST))
            return fail_value(derivation, rule, "the weight", weight);
        total += weight;
        if (random_unit(&random) * total < weight)
            *chosen = rule;
    }
    return true;
}

static bool emit(Derivation *derivation, const Symbol *symbol) {
    Commands *commands = derivation->commands;
    Command command = {.argument = symbol->module->argument_count ? (float)symbol->arguments[0] : NAN,
                       .symbol = symbol->module->symbol};
    if (!strchr(TURTLE_SYMBOLS, command.symbol))
        return true;
    if (commands->count == DERIVE_MAX_COMMANDS)
        return fail_limit(derivation, DERIVE_MAX_COMMANDS, "turtle commands");
    if (strchr("FGf", command.symbol) && ++derivation->stretches > DERIVE_MAX_DRAWN)
        return fail_limit(derivation, DERIVE_MAX_DRAWN, "stretches of branch");
    if (command.symbol == '~' && ++derivation->leaves > DERIVE_MAX_DRAWN)
        return fail_limit(derivation, DERIVE_MAX_DRAWN, "leaves");
    if (command.symbol == '[') {
        command.close = derivation->open;
        derivation->open = (uint32_t)commands->count;
    } else if (command.symbol == ']') {
        Command *opening = &commands->items[derivation->open];
        derivation->open = opening->close;
        opening->close = (uint32_t)commands->count;
    }
    ARRAY_PUSH(*commands, command);
    return true;
}

static bool expand(Derivation *derivation, const Rule *rule, const Symbol *parent, int iterations) {
    for (size_t i = 0; i < rule->length; i++) {
        Symbol symbol = {&rule->successor[i], .identity = hash_combine(parent->identity, i)};
        bind(derivation, parent);
        for (int k = 0; k < symbol.module->argument_count; k++) {
            symbol.arguments[k] = evaluate(derivation, &symbol.module->arguments[k], parent);
            if (!(fabs(symbol.arguments[k]) <= PARAM_LARGEST)) {
                fail_value(derivation, rule, "an argument", symbol.arguments[k]);
                error_prefix(&derivation->complaint->error, "at character %zu: ", symbol.module->offset + 1);
                return false;
            }
        }
        if (++derivation->work > DERIVE_MAX_WORK)
            return fail_limit(derivation, DERIVE_MAX_WORK, "steps of work");
        const Rule *chosen = NULL;
        if (iterations && !choose_rule(derivation, &symbol, &chosen))
            return false;
        if (!(chosen ? expand(derivation, chosen, &symbol, iterations - 1) : emit(derivation, &symbol)))
            return false;
    }
    return true;
}

bool derive(const Grammar *grammar, int iterations, uint64_t seed, Commands *commands, Complaint *complaint) {
    Derivation derivation = {grammar, .commands = commands, .complaint = complaint};
    for (size_t i = 0; i < grammar->constant_count; i++)
        derivation.variables[i] = grammar->constants[i].value;
    for (size_t i = grammar->rule_count; i-- > 0;) {
        const Rule **first = &derivation.first_rule[(unsigned char)grammar->rules[i].symbol];
        derivation.next_rule[i] = *first;
        *first = &grammar->rules[i];
    }
    ARRAY_RESERVE(*commands, 1);
    return expand(&derivation, &grammar->axiom, &(Symbol){.identity = hash_mix(seed)}, iterations);
}
