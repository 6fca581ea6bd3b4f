// Long jobs: shards, resuming, the cache, video and submission.
#include "base/cpu.h"
#include "base/file.h"
#include "image/decode.h"
#include "image/stamp.h"
#include "scene/fingerprint.h"
#include "support/expect.h"
#include "support/program.h"
#include "support/scratch.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

#define RUN "\"$ANIMRENDER\" "
#define SMALL "'image': {'width': 8, 'height': 6}, 'render': {'quality': 'unbiased', 'spp': 1}, "
#define FALLING                                                                                              \
    "'objects': [{'type': 'plane', 'collider': true}, {'type': 'box', 'position': [0, 1, 0], 'body': {}}], " \
    "'simulators': [{'type': 'particles', 'rate': 50, 'radius': 0.2, 'velocity': [0, 3, 0], 'spread': 30}]"

static int set_up(void **state) {
    (void)state;
    scratch_write_json("s.json", "{" SMALL "'timeline': {'fps': 12, 'duration': 0.5}, "
                                 "'camera': {'position': [0, 1, 4], 'shutter': 0.5}, " FALLING "}");
    scratch_write_json("green.json", "{" SMALL "'timeline': {'fps': 12.5, 'duration': 0.48}}");
    return 0;
}

// Of the line of --stats in JSON.
static double stat_of(Outcome outcome, const char *name) {
    const char *line = strstr(expect_success(outcome).err, "{\"event\": \"stats\"");
    assert_non_null(line);
    Json *stats = cJSON_Parse(line);
    const double value = cJSON_GetNumberValue(json_member(stats, name));
    cJSON_Delete(stats);
    return value;
}

#define STATS " --progress json --stats"

TEST(shards_share_out_the_chosen_frames) {
    expect_success(program_run("s.json -o whole/"));
    expect_success(program_run("s.json -o shards/ --shard 2/2 --frames 1-5"));
    assert_string_equal(shell_run("ls shards").out, "frame_0002.png\nframe_0004.png\n");
    expect_success(program_run("s.json -o shards/ --frames 0,1,3,5 --shard 1/1 --threads 1"));
    expect_outcome(program_run("s.json -o shards/ --shard 7/7"), 0, "more shards than frames");
    expect_success(shell_run("diff -r whole shards"));
}

TEST(a_preview_takes_one_sample_unless_it_is_told_otherwise) {
    static const struct {
        const char *options;
        int samples;
    } CASES[] = {{"--preview", 1}, {"--spp 4 --preview", 4}, {"--preview --set render.spp=2", 2}};
    for (size_t i = 0; i < COUNT_OF(CASES); i++)
        expect_near(
            stat_of(program_run("green.json --frames 0 -o glance.png --set 'render={\"spp\": 9}' %s" STATS,
                                CASES[i].options),
                    "samples"),
            8 * 6 * CASES[i].samples, 0);
}

typedef struct Prints {
    uint64_t picture, physics;
} Prints;

static Prints prints_of(const char *name, const char *json) {
    Scene scene = {0};
    Report report = {0};
    if (!scene_load(&scene, scratch_write_json(name, json), NULL, 0, &report))
        fail_msg("%s: %s", json, report.mistakes.items[0].message);
    const Prints prints = {fingerprint_picture(&scene), fingerprint_physics(&scene)};
    report_free(&report);
    scene_free(&scene);
    return prints;
}

TEST(fingerprints_follow_the_meaning_and_not_the_text) {
#define BODY(more) "'objects': [{'type': 'box', 'body': {}" more "}]"
#define CAMERAS(first, second) "{'cameras': {'" first "': {}, '" second "': {}}, " BODY("") "}"
#define VARS(vars)                                                                                           \
    "{'vars': {" vars "}, 'lights': [{'type': 'sun', 'angle': '=c'}], " BODY(", 'size': '=2 * a'") "}"
#define HUNG(x)                                                                                              \
    "{'objects': [{'type': 'box', 'collider': true, 'parent': 'p'}, {'type': 'point', 'name': 'p', "         \
    "'scale': " x "}]}"
#define WATCHED(fov)                                                                                         \
    "{'camera': {'fov': " fov                                                                                \
    "}, 'simulators': [{'type': 'particles', 'screen_rate': 9, 'emitter': {'type': 'box'}}]}"
#define TRAVELS(duration)                                                                                    \
    "{'timeline': {'duration': " duration                                                                    \
    "}, 'objects': [{'type': 'box', 'collider': true, 'position': {'path': [[0, 0, 0], [1, 0, 0]]}}]}"
#define RIPPLED(size)                                                                                        \
    "{'textures': {'t': {'type': 'checker', 'size': " size                                                   \
    "}}, " BODY(", 'deformers': [{'type': 'displace', 'texture': 't'}]") "}"
    static const struct {
        const char *one, *other;
        bool same_picture, same_physics;
    } CASES[] = {
        {"{" BODY(", 'size': 1") "}",
         "\xef\xbb\xbf// x\r\n{'_n': 1, 'objects': [{'size': 1.0e0, 'comment': 'c', 'body': {}, 'type': "
         "'box'},]}",
         true, true},
        {"{" BODY("") "}",
         "{'lights': [{'type': 'sun'}], 'render': {'spp': 3}, 'camera': {'fov': 9}, " BODY("") "}", false,
         true},
        {"{" BODY("") "}", "{" BODY(", 'material': {'color': 'red'}") "}", false, true},
        {"{" BODY("") "}", "{" BODY("}, {'type': 'sphere'") "}", false, true},
        {"{" BODY("") "}", "{" BODY("}, {'type': 'sphere', 'collider': true") "}", false, false},
        {"{" BODY("") "}", "{'physics': {'gravity': [0, -1, 0]}, " BODY("") "}", false, false},
        {"{" BODY(", 'position': [1, 2, 3]") "}", "{" BODY(", 'position': [2, 1, 3]") "}", false, false},
        {"{'timeline': {'duration': 1}, " BODY("") "}", "{'timeline': {'duration': 2}, " BODY("") "}", false,
         true},
        {"{" BODY("") "}", "{" BODY("}, {'type': 'water'") "}", false, false},
        {TRAVELS("1"), TRAVELS("2"), false, false},
        {CAMERAS("a", "b"), CAMERAS("b", "a"), false, true},
        {VARS("'a': '=b', 'b': 1, 'c': 1"), VARS("'a': '=b', 'b': 1, 'c': 2"), false, true},
        {VARS("'a': '=b', 'b': 1, 'c': 1"), VARS("'a': '=b', 'b': 2, 'c': 1"), false, false},
        {VARS("'a': '=random()', 'c': '=random()'"), VARS("'c': '=random()', 'a': '=random()'"), true, true},
        {HUNG("1"), HUNG("2"), false, false},
        {WATCHED("20"), WATCHED("30"), false, false},
        {RIPPLED("1"), RIPPLED("2"), false, false},
    };
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        const Prints one = prints_of("one.json", CASES[i].one),
                     other = prints_of("other.json", CASES[i].other);
        if ((one.picture == other.picture) != CASES[i].same_picture ||
            (one.physics == other.physics) != CASES[i].same_physics)
            fail_msg("wrong for %s", CASES[i].other);
    }
}

TEST(files_count_by_their_content_wherever_they_lie) {
    static const char SCENE[] = "{'objects': [{'type': 'mesh', 'file': 'm_##.obj', 'collider': true}, "
                                "{'type': 'model', 'file': 'd.obj'}]}";
    static const char *const FILES[][3] = {
        {"here/m_00.obj", "there/m_00.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"},
        {"here/m_01.obj", "there/m_01.obj", "v 0 0 0\nv 2 0 0\nv 0 1 0\nf 1 2 3\n"},
        {"here/d.obj", "there/d.obj", "mtllib d.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n"},
        {"here/d.mtl", "there/d.mtl", "newmtl m\nKd 1 0 0\n"}};
    for (size_t i = 0; i < 2 * COUNT_OF(FILES); i++)
        scratch_write(FILES[i / 2][i % 2], FILES[i / 2][2]);
    const Prints here = prints_of("here/a.json", SCENE), moved = prints_of("there/b.json", SCENE);
    assert_true(here.picture == moved.picture && here.physics == moved.physics);
    scratch_write("there/d.mtl", "newmtl m\nKd 0 1 0\n");
    const Prints painted = prints_of("there/b.json", SCENE);
    assert_true(here.picture != painted.picture && here.physics == painted.physics);
    scratch_write("there/m_01.obj", FILES[0][2]);
    assert_true(prints_of("there/b.json", SCENE).physics != here.physics);
}

TEST(every_format_carries_a_stamp_that_any_changed_byte_breaks) {
    static const char *const NAMES[] = {"f/2.png", "f/2.jpg", "f/2.exr", "f/2.hdr", "f/2.pfm"};
    for (size_t i = 0; i < COUNT_OF(NAMES); i++) {
        expect_success(program_run("green.json --frames 2 -o f/%%d.%s", path_extension(NAMES[i])));
        const char *path = scratch_path(NAMES[i]);
        Stamp stamp;
        assert_int_equal(stamp_read(path, &stamp), STAMP_WHOLE);
        assert_true(stamp.frame == 2 && stamp.frame_count == 6 && stamp.fps == 12.5 && stamp.width == 8 &&
                    stamp.height == 6);
        Picture picture;
        Text file = {0};
        Error error;
        assert_true(picture_read(path, &picture, &error) && file_read(path, 1 << 20, &file, &error));
        picture_free(&picture);
        for (size_t at = 0; at < file.length; at += 3) {
            file.bytes[at] ^= 1;
            assert_true(file_write(path, file.bytes, file.length, &error));
            assert_int_equal(stamp_read(path, &stamp), STAMP_DAMAGED);
            file.bytes[at] ^= 1;
        }
        text_free(&file);
    }
}

TEST(resuming_redoes_just_what_is_missing_cut_or_stale) {
#define WITH_DEPTH "s.json --set 'image.passes=[\"depth\"]' "
    expect_success(shell_run(
        RUN WITH_DEPTH "-o deep/ && cp -r deep mend && cd mend && rm frame_0000.png frame_0001.depth.png"
                       " && truncate -s -1 frame_0002.png && cp frame_0005.png frame_0004.png"));
    expect_outcome(program_run(WITH_DEPTH "-o mend/ --resume"), 0, "kept 2 frames, and rendered 4");
    expect_success(program_run(WITH_DEPTH "-o mend/ --frames 3 --seed 1"));
    expect_outcome(program_run(WITH_DEPTH "-o mend/ --resume"), 0, "kept 5 frames, and rendered 1");
    expect_success(shell_run("diff -r deep mend"));
}

TEST(a_killed_frame_carries_on_from_its_checkpoint) {
#define LONG_FRAME                                                                                           \
    "green.json --frames 0 --threads 1 --size 32x32 --spp 400 --set 'objects=[{\"type\": \"box\"}]' "
    const double samples = stat_of(program_run(LONG_FRAME "-o unbroken/" STATS), "samples");
    // The kill may come too late on a busy machine, and then proves nothing.
    for (int tries = 0; tries < 20 && !file_is_regular(scratch_path("broken/.frame_0000.png.checkpoint"));
         tries++) {
        expect_success(shell_run("rm -rf broken"));
        const pid_t child = shell_start("exec " RUN LONG_FRAME "-o broken/ --checkpoint 1e-9");
        for (double start = cpu_seconds();
             cpu_seconds() < start + 60 &&
             !file_is_regular(scratch_path("broken/.frame_0000.png.checkpoint")) &&
             !file_is_regular(scratch_path("broken/frame_0000.png"));)
            usleep(500);
        kill(child, SIGKILL);
        shell_wait(child);
    }
    expect_success(shell_run("rm -f broken/*.png; cp -r broken edited"));
    expect_between(stat_of(program_run(LONG_FRAME "-o broken/ --resume" STATS), "samples"), 1, samples - 1);
    expect_success(shell_run("diff -r unbroken broken"));
    expect_near(stat_of(program_run(LONG_FRAME "-o edited/ --resume --seed 1" STATS), "samples"), samples, 0);
}

TEST(only_the_temporary_files_of_the_dead_are_swept) {
    expect_success(shell_run("mkdir litter && cd litter && dead=$(sh -c 'echo $$') && host=$(uname -n) && "
                             "touch .dead.$host.$dead.animrender.tmp .alive.$host.%ld.animrender.tmp "
                             ".far.elsewhere.$dead.animrender.tmp && touch -d '2 days ago' "
                             ".old.elsewhere.1.animrender.tmp .user.tmp",
                             (long)getpid()));
    expect_success(program_run("green.json --frames 0 -o litter/"));
    assert_string_equal(shell_run("LC_ALL=C ls -A litter | cut -d . -f 2").out, "alive\nfar\nuser\npng\n");
}

TEST(a_frame_from_the_cache_replays_nothing_and_has_the_same_bytes) {
    expect_near(stat_of(program_run("bake s.json --cache c --frames 0-2" STATS), "ticks"), 40, 0);
    expect_near(stat_of(program_run("bake s.json --cache c" STATS), "ticks"), 60, 0);
    assert_int_equal(scratch_count("c"), 5);
#define LAST "s.json --frames 5 --set 'lights=[{\"type\": \"sun\"}]' "
    expect_between(stat_of(program_run(LAST "-o plain.pfm" STATS), "ticks"), 110, INFINITY);
    expect_between(stat_of(program_run(LAST "-o cached.pfm --cache c" STATS), "ticks"), 10, 39);
    expect_success(shell_run("cmp plain.pfm cached.pfm && cp -r c good && printf x | dd of=$(ls "
                             "c/*100.state) bs=1 seek=60 conv=notrunc"));
    expect_near(stat_of(program_run(LAST "-o mended.pfm --cache c" STATS), "cache_writes"), 1, 0);
    expect_success(shell_run("cmp plain.pfm mended.pfm && diff -r good c"));
    expect_near(stat_of(program_run(LAST "-o moon.pfm --cache c --set physics.gravity=[0,-2,0]" STATS),
                        "cache_writes"),
                5, 0);
    expect_outcome(shell_run("ulimit -f 1; " RUN "bake s.json --cache full -q"), 1, "File too large");
    expect_outcome(program_run("bake s.json --cache s.json/c"), 1, "a file has that name");
}

static void write_program(const char *name, const char *body) {
    Text script = {0};
    text_printf(&script, "#!/bin/sh\n%s\n", body);
    scratch_write(name, script.bytes);
    text_free(&script);
    expect_success(shell_run("chmod +x %s", name));
}

TEST(encoding_refuses_faulty_frames_by_number) {
    expect_success(shell_run(
        RUN "green.json -o reel/ --seed 1 && touch -d '1 hour ago' reel/* && " RUN
            "green.json -o reel/ --frames 0,3-5 && rm reel/frame_0005.png && : >reel/frame_0003.png"));
    const Outcome refusal =
        expect_outcome(program_run("encode reel"), 2, "frame 5 is missing; frame 3 is damaged");
    expect_contains(refusal.err, "frames 1-2 are stale");
    expect_success(program_run("encode reel --frames 0,4 --sheet two.png"));
    Picture sheet;
    assert_true(picture_read(scratch_path("two.png"), &sheet, &(Error){0}));
    assert_true(sheet.width > 2 * 8 && sheet.width < 5 * 8);
    picture_free(&sheet);
}

TEST(a_missing_ffmpeg_is_found_first_and_frames_outlive_a_failed_one) {
    expect_outcome(shell_run("PATH=/nowhere " RUN "green.json -o a.mp4"), 1, "ffmpeg is not installed");
    assert_int_equal(scratch_count("a.mp4.frames"), 0);
    write_program("bad/ffmpeg", "for last; do :; done; case $last in file:*) echo half >${last#file:}; esac; "
                                "echo 'Error: no'; exit 3");
    expect_outcome(shell_run("PATH=$PWD/bad " RUN "green.json -o films/a.mp4"), 1,
                   "status 3: Error: no; the frames are kept in \"films/a.mp4.frames/\"");
    assert_true(scratch_count("films") == 1 && scratch_count("films/a.mp4.frames") == 6);
}

TEST(videos_keep_their_colours_and_timing) {
    static const char *const CASES[][3] = {{"mp4", "0-5", "25/2,6\n"},
                                           {"webm", "0-5x2", "25/4,3\n"},
                                           {"mov", "0,1,4", "25/2,5\n"},
                                           {"gif", "0-5", "25/2,6\n"}};
    if (shell_run("command -v ffmpeg").status != 0)
        fail_msg("this test needs ffmpeg; \"make test\" installs it");
    for (size_t i = 0; i < COUNT_OF(CASES); i++) {
        expect_success(
            program_run("green.json --size 17x9 --set image.background=#20aa50 --set image.tonemap=none "
                        "--frames %s -o 'v/a:%%d.%s'",
                        CASES[i][1], CASES[i][0]));
        assert_int_equal(scratch_count("v"), 1);
        assert_string_equal(shell_run("mv v/* film; ffprobe -v error -count_frames -show_entries "
                                      "stream=r_frame_rate,nb_read_frames -of csv=p=0 film")
                                .out,
                            CASES[i][2]);
        const char *corner =
            shell_run("ffmpeg -v error -i film -sws_flags accurate_rnd+full_chroma_int -frames 1 "
                      "-f rawvideo -pix_fmt rgb24 - | tail -c 3")
                .out;
        assert_int_equal(strlen(corner), 3);
        for (int channel = 0; channel < 3; channel++)
            expect_near((unsigned char)corner[channel], (unsigned char)"\x20\xaa\x50"[channel], 3);
    }
}

TEST(progress_in_json_is_nothing_but_json) {
    const char *line = expect_success(program_run("s.json -o json/ --resume --threads 2" STATS)).err;
    int frames = 0;
    for (const char *end = NULL; *line; line = end + 1) {
        Json *event = cJSON_ParseWithOpts(line, &end, false);
        assert_true(event && *end == '\n');
        if (json_member(event, "path"))
            expect_near(cJSON_GetNumberValue(json_member(event, "frame")), frames++, 0);
        cJSON_Delete(event);
    }
    assert_int_equal(frames, 6);
    expect_outcome(program_run("gone.json --progress json"), 2, "{\"event\": \"error\", \"message\": \"");
}

TEST(the_starter_scene_is_sound_and_can_be_estimated) {
    expect_success(program_run("init new/start.json"));
    const char *answer =
        expect_outcome(
            program_run("check new/start.json --estimate --size 4x4 --frames 0-1 --quality unbiased --spp 1"),
            0, "its simulation needs about")
            .out;
    expect_contains(answer, "time: about ");
    expect_contains(answer, "(2 frames of ");
    expect_contains(answer, "\nmemory: about ");
}

// This sbatch runs each job at once, with a task for each index.
TEST(submitted_scripts_render_the_shot_whatever_its_name) {
    write_program(
        "slurm/sbatch",
        "echo \"$@\" >>calls; last=1; for script; do case $script in --array=*) last=${script#*-*-*-}; esac; "
        "done\n"
        "case $* in *REFUSE*--dependency*) echo 'sbatch: error: refused'; exit 1; esac\n"
        "for i in $(seq $last); do (cd /; SLURM_ARRAY_TASK_ID=$i sh $script) || exit 1; done >>jobs 2>&1\n"
        "echo 'sbatch: a warning'; echo \"$(wc -l <calls);cluster\"");
    write_program("slurm/scancel", "echo \"$@\" >cancelled");
#define ODD "name=$(printf '%%s\\n#SBATCH x' \"it's \\$(touch hacked) \\`b\\` %%j\"); PATH=$PWD/slurm:$PATH; "
    const Outcome outcome =
        expect_success(shell_run(ODD "cp s.json \"$name.json\"; " RUN "submit \"$name.json\" -o \"$name/\" "
                                     "--tasks 2 --seed 4 --video none -p gpu --sbatch --qos=low -- --nice"));
    assert_string_equal(outcome.out, "bake 2\nrender 4\n"); // the name has two lines
    const char *calls = shell_run("cat calls").out;
    expect_contains(
        calls,
        "--array=1-2 --partition=gpu --qos=low --nice --dependency=afterok:2 --kill-on-invalid-dep=yes");
    expect_contains(calls, "`b` %%j\n#SBATCH x/logs/bake-%j.log");
    expect_success(shell_run(
        ODD RUN
        "s.json --seed 4 -o direct/ && diff -r -x logs -x cache direct \"$name\" && test ! -e hacked"));

    expect_outcome(shell_run(ODD "rm calls; " RUN "submit s.json -o refused/ -p REFUSE"), 1,
                   "sbatch: error: refused");
    assert_string_equal(shell_run("cat cancelled").out, "1\n");
    expect_contains(expect_success(program_run("submit s.json -o dry/ --dry-run")).out,
                    " encode --output=dry.mp4 -- dry/\n");
    assert_false(file_is_folder(scratch_path("dry")));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shards_share_out_the_chosen_frames),
        cmocka_unit_test(a_preview_takes_one_sample_unless_it_is_told_otherwise),
        cmocka_unit_test(fingerprints_follow_the_meaning_and_not_the_text),
        cmocka_unit_test(files_count_by_their_content_wherever_they_lie),
        cmocka_unit_test(every_format_carries_a_stamp_that_any_changed_byte_breaks),
        cmocka_unit_test(resuming_redoes_just_what_is_missing_cut_or_stale),
        cmocka_unit_test(a_killed_frame_carries_on_from_its_checkpoint),
        cmocka_unit_test(only_the_temporary_files_of_the_dead_are_swept),
        cmocka_unit_test(a_frame_from_the_cache_replays_nothing_and_has_the_same_bytes),
        cmocka_unit_test(encoding_refuses_faulty_frames_by_number),
        cmocka_unit_test(a_missing_ffmpeg_is_found_first_and_frames_outlive_a_failed_one),
        cmocka_unit_test(videos_keep_their_colours_and_timing),
        cmocka_unit_test(progress_in_json_is_nothing_but_json),
        cmocka_unit_test(the_starter_scene_is_sound_and_can_be_estimated),
        cmocka_unit_test(submitted_scripts_render_the_shot_whatever_its_name),
    };
    return cmocka_run_group_tests(tests, set_up, NULL);
}
