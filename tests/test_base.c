#include "base/cpu.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/pool.h"
#include "base/process.h"
#include "base/sequence.h"
#include "base/signals.h"
#include "base/table.h"
#include "math/random.h"
#include "support/expect.h"
#include "support/scratch.h"

#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

TEST(text_grows_and_escapes) {
    Text text = {0};
    assert_string_equal(text_string(&text), "");
    for (int i = 0; i < 1000; i++)
        text_printf(&text, "%03d", i);
    assert_int_equal(text.length, 3000);
    assert_string_equal(text.bytes + 2994, "998999");

    text_clear(&text);
    text_add_quoted(&text, "a\"b\\c\né");
    text_add_printable(&text, " \"\\\033");
    assert_string_equal(text.bytes, "\"a\\\"b\\\\c\\u000aé\" \"\\\\u001b");

    text_clear(&text);
    static const unsigned EDGES[] = {0x7f, 0x80, 0x7ff, 0x800, 0xffff, 0x10000};
    for (size_t i = 0; i < COUNT_OF(EDGES); i++)
        text_add_utf8(&text, EDGES[i]);
    assert_string_equal(text.bytes, "\x7f\xc2\x80\u07ff\u0800\xef\xbf\xbf\U00010000");
    text_free(&text);
}

TEST(utf8_reads_back_and_malformed_forms_are_refused) {
    Text text = {0};
    size_t wrong = 0;
    for (unsigned written = 0; written <= 0x110000; written++) {
        const bool character = written <= 0x10ffff && (written < 0xd800 || written > 0xdfff);
        unsigned read = 0;
        text_clear(&text);
        text_add_utf8(&text, written);
        const size_t length = text_read_utf8(text.bytes, &read);
        wrong += character ? length != text.length || read != written : length != 0;
    }
    text_free(&text);
    assert_int_equal(wrong, 0);
    // Strays, overlong forms and cut ones.
    static const char *const MALFORMED[] = {
        "\x80", "\xff", "\xc1\xbf", "\xe0\x9f\xbf", "\xf0\x8f\xbf\xbf", "\xc3", "\xe2\x82", "\xe2(\xa1"};
    for (size_t i = 0; i < COUNT_OF(MALFORMED); i++)
        assert_int_equal(text_read_utf8(MALFORMED[i], NULL), 0);
}

TEST(sequences_play_hold_and_loop) {
    const FileSequence files = {.first = 10, .last = 14};
    static const struct {
        double speed;
        int first, frame, held, looped;
    } CASES[] = {{NAN, -1, 3, 13, 13},  {NAN, -1, 7, 14, 12},       {NAN, 12, -3, 10, 14},
                 {0.1, -1, 29, 12, 12}, {0.1, -1, 30, 13, 13},      {-0.5, 11, 1, 11, 11},
                 {-0.5, 11, 4, 10, 14}, {1e6, 11, 10000000, 14, 11}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        for (int loop = 0; loop < 2; loop++)
            assert_int_equal(sequence_number_at(&files, CASES[i].first, CASES[i].speed, loop, CASES[i].frame),
                             loop ? CASES[i].looped : CASES[i].held);
}

TEST(numbers_are_short_and_read_back_exactly) {
    Text text = {0};
    static const double SAMPLES[] = {0.1, -0.0, 1e21, 0.1 + 0.2, NAN, INFINITY};
    for (size_t i = 0; i < COUNT_OF(SAMPLES); i++) {
        text_add_number(&text, SAMPLES[i]);
        text_add(&text, " ");
    }
    assert_string_equal(text.bytes, "0.1 0 1e+21 0.30000000000000004 null null ");
    Random random = {1};
    for (int i = 0; i < 2000; i++) {
        const double fraction = random_between(&random, -1, 1);
        const double number = ldexp(fraction, (int)random_below(&random, 2090) - 1070);
        text_clear(&text);
        text_add_number(&text, number);
        assert_true(strtod(text.bytes, NULL) == number);
    }
    text_free(&text);
}

static const char *guessed(const char *typed) {
    static const char *const WORDS[] = {"radii", "radius",   "max_bounces", "prototypes",
                                        "color", "position", "fov"};
    Guess guess = {.typed = typed};
    for (size_t i = 0; i < COUNT_OF(WORDS); i++)
        guess_offer(&guess, WORDS[i]);
    guess_offer_synonym(&guess, "position", "center");
    return guess.best ? guess.best : "";
}

TEST(guesses_find_near_words_and_no_others) {
    static const char *const CASES[][2] = {{"raduis", "radius"},
                                           {"RADIUS", "radius"},
                                           {"radi", "radii"},
                                           {"colour", "color"},
                                           {"fvo", "fov"},
                                           {"pos", "position"},
                                           {"bounces", "max_bounces"},
                                           {"maxBounces", "max_bounces"},
                                           {"base_color", "color"},
                                           {"Center", "position"},
                                           {"type", ""},
                                           {"fps", ""},
                                           {"", ""},
                                           {"material", ""}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        assert_string_equal(guessed(CASES[i][0]), CASES[i][1]);
    char endless[500] = "";
    assert_string_equal(guessed(memset(endless, 'r', sizeof endless - 1)), "");
}

TEST(errors_take_context_and_cut_long_messages) {
    Error error;
    assert_false(error_running(&error, "disk %s", "full"));
    error_prefix(&error, "frame %d: ", 3);
    assert_string_equal(error.message, "frame 3: disk full");
    assert_int_equal(error.kind, ERROR_RUNNING);
    error_prefix(&error, "%5000s", "");
    assert_int_equal(strlen(error.message), sizeof error.message - 1);
}

TEST(arenas_give_zeroed_aligned_and_separate_blocks) {
    Arena arena = {0};
    Random random = {2};
    struct {
        unsigned char *bytes;
        size_t size;
    } blocks[200];
    for (size_t i = 0; i < COUNT_OF(blocks); i++) {
        blocks[i].size = i == 100 ? 1100000 : random_below(&random, 3000);
        blocks[i].bytes = arena_alloc(&arena, blocks[i].size, 1);
        assert_int_equal((uintptr_t)blocks[i].bytes % _Alignof(max_align_t), 0);
        for (size_t k = 0; k < blocks[i].size; k++)
            blocks[i].bytes[k] += (unsigned char)(i + 1);
    }
    size_t wrong = 0;
    for (size_t i = 0; i < COUNT_OF(blocks); i++)
        for (size_t k = 0; k < blocks[i].size; k++)
            wrong += blocks[i].bytes[k] != i + 1;
    assert_int_equal(wrong, 0);
    arena_free(&arena);
}

static jmp_buf exhausted;

static void leave_exhausted(size_t bytes) {
    (void)bytes;
    longjmp(exhausted, 1);
}

TEST(sizes_that_overflow_count_as_exhausted_memory) {
    memory_set_exhausted_handler(leave_exhausted);
    if (!setjmp(exhausted)) {
        free(memory_resize(NULL, SIZE_MAX / 8 + 2, 8));
        fail_msg("the size wrapped round");
    }
    memory_set_exhausted_handler(NULL);
}

TEST(tables_agree_with_an_array) {
    enum { KEYS = 5000 };
    int expected[KEYS];
    memset(expected, 0xff, sizeof expected);
    Table table = {0};
    Random random = {3};
    for (int i = 0; i < 4 * KEYS; i++) {
        const uint32_t key = random_below(&random, KEYS);
        assert_int_equal(table_get(&table, &key, sizeof key), expected[key]);
        int *slot = table_slot(&table, &key, sizeof key);
        assert_int_equal(*slot, expected[key]);
        *slot = expected[key] = i;
    }
    // Keys that differ only in length, down to the empty one.
    for (int length = 0; length < 4; length++)
        *table_slot(&table, "\0\0\0", (size_t)length) = -10 - length;
    for (int length = 0; length < 4; length++)
        assert_int_equal(table_get(&table, "\0\0\0", (size_t)length), -10 - length);
    table_free(&table);
}

enum { WORKERS = 4, TASKS = 300 };

typedef struct Tally {
    atomic_int runs[TASKS], inside[WORKERS], faults;
} Tally;

static void count_task(void *context, size_t index, int worker) {
    Tally *tally = context;
    tally->faults += tally->inside[worker]++ != 0;
    tally->runs[index]++;
    tally->inside[worker]--;
}

TEST(pools_run_each_task_once) {
    Pool *pools[] = {NULL, pool_create(1), pool_create(WORKERS)};
    for (size_t p = 0; p < COUNT_OF(pools); p++) {
        for (size_t count = 0; count <= TASKS; count += 1 + count / 8) {
            Tally tally = {0};
            pool_for(pools[p], count, count_task, &tally);
            assert_int_equal(tally.faults, 0);
            for (size_t i = 0; i < TASKS; i++)
                assert_int_equal(tally.runs[i], i < count);
        }
        pool_destroy(pools[p]);
    }
}

typedef struct Meeting {
    atomic_int arrived;
    bool met[WORKERS], holds_signals[WORKERS];
} Meeting;

static void meet(void *context, size_t index, int worker) {
    (void)index;
    Meeting *meeting = context;
    meeting->arrived++;
    for (double start = cpu_seconds(); meeting->arrived < WORKERS && cpu_seconds() < start + 20;)
        usleep(200);
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    meeting->met[worker] = meeting->arrived == WORKERS;
    meeting->holds_signals[worker] = sigismember(&mask, SIGTERM);
}

TEST(workers_run_at_once_and_leave_signals_to_the_caller) {
    Pool *pool = pool_create(WORKERS);
    Meeting meeting = {0};
    pool_for(pool, WORKERS, meet, &meeting);
    pool_destroy(pool);
    for (int worker = 0; worker < WORKERS; worker++) {
        assert_true(meeting.met[worker]);
        assert_int_equal(meeting.holds_signals[worker], worker != 0);
    }
}

TEST(files_are_replaced_whole_and_read_up_to_a_limit) {
    const char *path = scratch_path("new/deep/file.bin");
    Error error;
    assert_true(file_prepare(path, &error));
    assert_true(file_is_folder(scratch_path("new/deep")));
    assert_int_equal(scratch_count("new/deep"), 0);
    assert_true(file_write(path, "a longer text", 13, &error));
    assert_true(file_write(path, "a\0b", 3, &error));
    assert_int_equal(scratch_count("new/deep"), 1);

    Text content = {0};
    text_add(&content, ">");
    assert_true(file_read(path, 3, &content, &error));
    assert_int_equal(content.length, 4);
    assert_memory_equal(content.bytes, ">a\0b", 5);
    assert_false(file_read(path, 2, &content, &error));
    expect_contains(error.message, "larger than the limit");
    text_free(&content);
}

static bool read_through_pipe(size_t limit, Text *content, Error *error) {
    int ends[2];
    char path[32];
    assert_int_equal(pipe(ends), 0);
    assert_int_equal(write(ends[1], "piped", 5), 5);
    close(ends[1]);
    snprintf(path, sizeof path, "/dev/fd/%d", ends[0]);
    const bool done = file_read(path, limit, content, error);
    close(ends[0]);
    return done;
}

TEST(pipes_are_read_up_to_a_limit) {
    Text content = {0};
    Error error;
    assert_true(read_through_pipe(5, &content, &error));
    assert_string_equal(content.bytes, "piped");
    assert_false(read_through_pipe(4, &content, &error));
    text_free(&content);
}

TEST(file_failures_name_the_cause_and_leave_nothing) {
    Text content = {0};
    Error error;
    scratch_write("place/folder/file", "");
    assert_int_equal(mkfifo(scratch_path("place/fifo"), 0600), 0);
    assert_false(file_read(scratch_path("place/gone"), 10, &content, &error));
    expect_contains(error.message, "gone\": No such file");
    assert_int_equal(error.kind, ERROR_INPUT);
    assert_false(file_read(scratch_path("place/folder"), 10, &content, &error));
    expect_contains(error.message, "Is a directory");

    assert_false(file_prepare(scratch_path("place/folder/file/a.png"), &error));
    expect_contains(error.message, "a file has that name");
    assert_int_equal(error.kind, ERROR_RUNNING);
    assert_false(file_prepare(scratch_path("place/fifo"), &error));
    expect_contains(error.message, "a folder or device has that name");
    text_printf(&content, "place/%0300d.png", 0);
    assert_false(file_prepare(scratch_path(content.bytes), &error));
    expect_contains(error.message, "too long");
    assert_false(file_write(scratch_path("place/folder"), "x", 1, &error));
    assert_int_equal(scratch_count("place"), 2);
    text_free(&content);
}

TEST(paths_split_and_join) {
    assert_string_equal(path_name("a/b.c/d"), "d");
    assert_string_equal(path_name("a/"), "");
    assert_string_equal(path_extension("a/b.c/d"), "");
    assert_string_equal(path_extension("a/b.tar.gz"), "gz");
    static const char *const CASES[][3] = {{"a/b.json", "../m.obj", "a/../m.obj"},
                                           {"b.json", "m.obj", "m.obj"},
                                           {"a/b.json", "/m.obj", "/m.obj"}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        Text path = {0};
        path_beside(&path, CASES[i][0], CASES[i][1]);
        assert_string_equal(path.bytes, CASES[i][2]);
        text_free(&path);
    }
}

TEST(a_program_is_judged_by_its_end_even_if_we_were_told_to_ignore_that) {
    static const char *const CASES[][2] = {{"exit 0", ""},
                                           {"echo no; exit 3", "sh failed with status 3: no"},
                                           {"kill -KILL $$", "sh was ended by signal 9"}};
    for (size_t i = 0; i < 2 * COUNT_OF(CASES); i++) {
        Text output = {0};
        Error error = {0};
        signal(SIGCHLD, i % 2 ? SIG_IGN : SIG_DFL);
        assert_int_equal(process_run(STRINGS("sh", "-c", CASES[i / 2][0]), 0, &output, &error),
                         i < 2 ? PROCESS_SUCCEEDED : PROCESS_FAILED);
        assert_string_equal(error.message, CASES[i / 2][1]);
        text_free(&output);
    }
}

static int quota_of(const char *membership, const char *root) {
    return cpu_quota(scratch_write("membership", membership), scratch_path(root));
}

TEST(version_2_quotas_bind_from_any_ancestor) {
    scratch_write("v2/pod/job/cpu.max", "max 100000\n");
    assert_int_equal(quota_of("0::/pod/job\n", "v2"), 0);
    scratch_write("v2/pod/job/cpu.max", "450000 100000\n");
    assert_int_equal(quota_of("0::/pod/job\n", "v2"), 5);
    scratch_write("v2/pod/cpu.max", "150000 50000\n");
    assert_int_equal(quota_of("0::/pod/job\n", "v2"), 3);
    assert_int_equal(quota_of("0::/other\n", "v2"), 0);
    scratch_write("v2/cpu.max", "1000 100000\n");
    assert_int_equal(quota_of("0::/\n", "v2"), 1);
    assert_int_equal(quota_of("0::/only/the/host/has:this", "v2"), 1);
}

TEST(version_1_quotas_come_from_the_cpu_controller) {
    const char *membership = "5:cpuset:/other\n4:cpuacct,cpu:/docker/a\n1:name=systemd:/other\n0::/other\n";
    scratch_write("v1/cpu/other/cpu.cfs_quota_us", "100000\n");
    scratch_write("v1/cpu/other/cpu.cfs_period_us", "100000\n");
    scratch_write("v1/cpu/docker/a/cpu.cfs_quota_us", "-1\n");
    scratch_write("v1/cpu/docker/a/cpu.cfs_period_us", "100000\n");
    assert_int_equal(quota_of(membership, "v1"), 0);
    scratch_write("v1/cpu/docker/a/cpu.cfs_quota_us", "200000\n");
    assert_int_equal(quota_of(membership, "v1"), 2);
    scratch_write("v1/cpu/docker/a/cpu.cfs_period_us", "0\n");
    assert_int_equal(quota_of(membership, "v1"), 0);
    assert_int_equal(quota_of("nonsense\n:\n", "v1"), 0);
    assert_int_equal(cpu_quota(scratch_path("gone"), scratch_path("v1")), 0);
}

TEST(the_thread_count_honours_affinity) {
    cpu_set_t before, one;
    assert_int_equal(sched_getaffinity(0, sizeof before, &before), 0);
    expect_between(cpu_thread_count(), 1, CPU_COUNT(&before));
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    const int count = cpu_thread_count();
    sched_setaffinity(0, sizeof before, &before);
    assert_int_equal(count, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_grows_and_escapes),
        cmocka_unit_test(utf8_reads_back_and_malformed_forms_are_refused),
        cmocka_unit_test(sequences_play_hold_and_loop),
        cmocka_unit_test(numbers_are_short_and_read_back_exactly),
        cmocka_unit_test(guesses_find_near_words_and_no_others),
        cmocka_unit_test(errors_take_context_and_cut_long_messages),
        cmocka_unit_test(arenas_give_zeroed_aligned_and_separate_blocks),
        cmocka_unit_test(sizes_that_overflow_count_as_exhausted_memory),
        cmocka_unit_test(tables_agree_with_an_array),
        cmocka_unit_test(pools_run_each_task_once),
        cmocka_unit_test(workers_run_at_once_and_leave_signals_to_the_caller),
        cmocka_unit_test(files_are_replaced_whole_and_read_up_to_a_limit),
        cmocka_unit_test(pipes_are_read_up_to_a_limit),
        cmocka_unit_test(file_failures_name_the_cause_and_leave_nothing),
        cmocka_unit_test(paths_split_and_join),
        cmocka_unit_test(a_program_is_judged_by_its_end_even_if_we_were_told_to_ignore_that),
        cmocka_unit_test(version_2_quotas_bind_from_any_ancestor),
        cmocka_unit_test(version_1_quotas_come_from_the_cpu_controller),
        cmocka_unit_test(the_thread_count_honours_affinity),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
