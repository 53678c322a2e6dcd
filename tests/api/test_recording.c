/* A recording that is written through the library is one that the command reads. */
#include "support.h"

#define STORED "\"$SOURCE\"/tests/data/record/version-1"

static const char *const command[] = {"java", "\xff", NULL};

static struct jitdis_recording *start(const char *folder)
{
    struct jitdis_recording *recording;
    output_of("mkdir %s", folder);
    assert_int_equal(jitdis_recording_create(folder, NULL, &recording), JITDIS_OK);
    const char *text = output_of("zstd -dc " STORED "/samples.txt.zst");
    assert_int_equal(jitdis_recording_add_samples(recording, text, strlen(text), NULL), JITDIS_OK);
    return recording;
}

static void it_reads_as_the_stored_one_does(void **state)
{
    struct jitdis_recording *recording = start("whole");
    output_of("cp " STORED "/jit-*.dump whole");
    assert_int_equal(jitdis_recording_keep_samples(recording, NULL), JITDIS_OK);
    assert_int_equal(jitdis_recording_add_samples(recording, "x", 1, NULL), JITDIS_BAD_ARGUMENT);
    assert_int_equal(jitdis_recording_finish(recording, command, 3, NULL), JITDIS_OK);
    assert_int_equal(jitdis_recording_process_count(recording), 1);
    jitdis_recording_destroy(recording);
    assert_string_equal(output_of("ls -A whole"), output_of("ls -A " STORED));
    assert_string_equal(output_of("jitdis hot whole"), output_of("jitdis hot " STORED));
    assert_contains(output_of("cat whole/record.json"), "\"exit_status\": 3");
}

static void samples_that_are_not_kept_leave_no_file(void **state)
{
    struct jitdis_recording *recording = start("cut");
    assert_int_equal(jitdis_recording_finish(recording, command, 0, NULL), JITDIS_OK);
    jitdis_recording_destroy(recording);
    assert_string_equal(output_of("ls -A cut"), "record.json\n");
}

static void a_folder_has_one_recording(void **state)
{
    struct jitdis_recording *first = start("taken"), *second;
    struct jitdis_error error;
    const char *files = output_of("ls -A taken");
    assert_int_equal(jitdis_recording_create("taken", &error, &second), JITDIS_IO_ERROR);
    assert_contains(error.message, "not empty");
    assert_string_equal(output_of("ls -A taken"), files);
    jitdis_recording_destroy(first);
    assert_string_equal(output_of("ls -A taken"), "");
}

TEST_MAIN(TEST(it_reads_as_the_stored_one_does), TEST(samples_that_are_not_kept_leave_no_file),
          TEST(a_folder_has_one_recording))
