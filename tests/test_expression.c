#include "base/memory.h"
#include "base/text.h"
#include "math/random.h"
#include "support/expect.h"
#include "value/expression.h"

static const ExpressionNames NAMES = {(const char *const[]){"x", "speed_2"}, 2};

static double value_with(const char *text, double x, uint64_t seed) {
    Arena arena = {0};
    Expression expression = {0};
    Error error;
    if (!expression_compile(text, NAMES, &arena, &expression, &error))
        fail_msg("%s: %s", text, error.message);
    double value = expression_evaluate(&expression, (double[]){x, 5}, seed);
    arena_free(&arena);
    return value;
}

static void expect_refused(const char *text, const char *reason) {
    Arena arena = {0};
    Error error;
    assert_false(expression_compile(text, NAMES, &arena, &(Expression){0}, &error));
    expect_contains(error.message, reason);
    arena_free(&arena);
}

TEST(operators_and_functions_give_known_values) {
    const struct {
        const char *text;
        double value;
    } cases[] = {
        {"1 + x * 3", 7},
        {"(1 + x) * 3", 9},
        {"10 - x - 3", 5},
        {"12 / x / 3", 2},
        {"-x ^ 2", -4},
        {"x ^ 3 ^ 2", 512},
        {"x ^ -1", 0.5},
        {"-7 % 3", 2},
        {"7 % -x", -1},
        {"+.5e1 - -x", 7},
        {"x < 2", 0},
        {"x <= 2", 1},
        {"x > 2", 0},
        {"x >= 2", 1},
        {"x == 1 + 1", 1},
        {"x != 2", 0},
        {"1 || x && 0", 1},
        {"!x + 1", 1},
        {"x > 3 ? 1 : x > 1 ? 2 : 3", 2},
        {"x ? 0 ? 1 : 4 : 5", 4},
        {"\tspeed_2\n", 5},
        {"sin(pi / 6) + cos(x)", 0.5 + cos(2)},
        {"tan(x)", tan(2)},
        {"asin(1 / x) - acos(1 / x)", -PI / 6},
        {"atan(x)", atan(2)},
        {"sinh(x) + sinh(1e-4)", sinh(2) + sinh(1e-4)},
        {"cosh(x) * tanh(-x) + tanh(1000)", 1 - sinh(2)},
        {"floor(log10(1000)) + log2(x + 1)", 3 + log2(3)},
        {"lerp(1, 3, trunc(-1.5))", -1},
        {"atan2(x, -1)", atan2(2, -1)},
        {"degrees(pi) + radians(90)", 180 + PI / 2},
        {"exp(x) + log(x)", exp(2) + log(2)},
        {"sqrt(x) * pow(x, 1.5)", 4},
        {"hypot(x, 3, 6)", 7},
        {"abs(-x) * sign(-x)", -2},
        {"floor(-1.5) + 10 * ceil(1.5) + 100 * round(2.5)", 318},
        {"fract(-0.25) + mod(-1, x)", 1.75},
        {"min(3, x, 4) + max(1, 9, x)", 11},
        {"clamp(x, 3, 4)", 3},
        {"mix(10, 20, x)", 30},
        {"step(1, x)", 1},
        {"smoothstep(1, 5, x)", 0.15625},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (!(fabs(value_with(cases[i].text, 2, 0) - cases[i].value) < 1e-12))
            fail_msg("%s gave %g", cases[i].text, value_with(cases[i].text, 2, 0));
}

TEST(a_nan_spreads_unless_it_is_guarded) {
    assert_true(isnan(value_with("max(sqrt(x), 1)", -1, 0)));
    assert_true(isnan(value_with("sqrt(x) > 1 ? 1 : 2", -1, 0)));
    expect_near(value_with("x > 0 ? sqrt(x) : 3", -1, 0), 3, 0);
    expect_near(value_with("x > 0 && sqrt(x) > 1", -1, 0), 0, 0);
}

TEST(random_is_an_even_hash_of_its_arguments_and_the_seed) {
    enum { DRAWS = 4000 };
    double sum = 0, squares = 0;
    for (int i = 0; i < DRAWS; i++) {
        const double value = value_with("random(x, 1)", i, 0);
        expect_between(value, 0, 1);
        sum += value;
        squares += value * value;
    }
    expect_near(sum / DRAWS, 0.5, 0.02);
    expect_near(squares / DRAWS, 1.0 / 3, 0.02);
    assert_true(value_with("random(x)", 0, 1) == value_with("random(-0)", 9, 1));
    assert_true(value_with("random(1)", 0, 1) != value_with("random(1)", 0, 2));
    assert_true(value_with("random(1, 2)", 0, 1) != value_with("random(2, 1)", 0, 1));
}

TEST(a_part_stops_where_it_must_and_is_folded) {
    Arena arena = {0};
    Expression expression;
    size_t offset = 4;
    assert_true(expression_compile_part("A : x * (2 + sin(1)) -> B", &offset, NAMES, &arena, &expression,
                                        &(Error){0}));
    assert_int_equal(offset, 21);
    assert_int_equal(expression.count, 3);
    assert_true(expression_uses(&expression, 0) && !expression_uses(&expression, 1));
    arena_free(&arena);
}

TEST(mistakes_are_located_and_mended) {
    expect_refused("1 + sped_2", "at character 5: unknown name \"sped_2\"; did you mean \"speed_2\"?");
    expect_refused("x > 0 and x < 1", "write &&");
    expect_refused("if(x, 1, 2)", "test ? a : b");
    expect_refused("e^x", "write exp(x)");
    expect_refused("sqr(x)", "did you mean \"sqrt\"?");
    expect_refused("banana", "choose from x, speed_2, pi");
    expect_refused("sin", "write sin(...)");
    expect_refused("clamp(x, 1)", "clamp takes 3 arguments, but has 2");
    expect_refused("2x", "at character 2: an operator is missing");
    expect_refused("x ** 2", "write ^");
    expect_refused("x = 2", "did you mean \"==\"?");
    expect_refused("0 < x < 1", "do not chain");
    expect_refused("(x", "at character 3: expected \")\", but the text ends");
    expect_refused("x)", "expected an operator");
    expect_refused("x ? 1", "expected \":\"");
    expect_refused("1e999", "too large");
    expect_refused("", "the text ends");
}

TEST(size_is_bounded) {
    const char *const cases[][2] = {{"(", "nests"},
                                    {"-", "nests"},
                                    {"x^", "nests"},
                                    {"x+", "operations"},
                                    {"min(x,x,x,x,x,x,x,x,", "waiting values"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Text text = {0};
        for (int k = 0; k < 10000; k++)
            text_add(&text, cases[i][0]);
        expect_refused(text.bytes, cases[i][1]);
        text_free(&text);
    }
}

TEST(any_text_is_refused_or_runs) {
    const char *const words[] = {"x", "1", ".", "(", ")",  ",",    "-",       "!",
                                 "^", "?", ":", "<", "&&", "min(", "random(", "\xc3"};
    Random random = {1};
    int compiled = 0;
    for (int trial = 0; trial < 20000; trial++) {
        Text text = {0};
        Arena arena = {0};
        Expression expression;
        Error error;
        for (uint32_t left = 1 + random_below(&random, 7); left; left--)
            text_add(&text, words[random_below(&random, COUNT_OF(words))]);
        if (expression_compile(text.bytes, NAMES, &arena, &expression, &error)) {
            expression_evaluate(&expression, (double[]){1, 2}, 0);
            compiled++;
        } else {
            expect_contains(error.message, "at character ");
        }
        arena_free(&arena);
        text_free(&text);
    }
    expect_between(compiled, 200, 5000);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(operators_and_functions_give_known_values),
        cmocka_unit_test(a_nan_spreads_unless_it_is_guarded),
        cmocka_unit_test(random_is_an_even_hash_of_its_arguments_and_the_seed),
        cmocka_unit_test(a_part_stops_where_it_must_and_is_folded),
        cmocka_unit_test(mistakes_are_located_and_mended),
        cmocka_unit_test(size_is_bounded),
        cmocka_unit_test(any_text_is_refused_or_runs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
