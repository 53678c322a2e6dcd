#include "capture/recording_write.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <jansson.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <time.h>
#include <unistd.h>
#include <zstd.h>

#include "base/error.h"
#include "base/os/files.h"
#include "base/util.h"
#include "capture/recording_format.h"

/* Hidden, so that readers pass it over. */
#define UNFINISHED_SAMPLES "." JD_RECORDING_PACKED_SAMPLES

enum {
    MOST_LOSSES = 20,
    DESCRIPTION_ROOM = 32 << 10,
};

struct jitdis_recording {
    int folder;
    bool is_marked, has_ended_samples;
    time_t start;
    FILE *samples; /* NULL unless some are being written */
    ZSTD_CCtx *zstd;
    json_t *losses; /* a sentence for each */
    char path[];    /* of the folder */
};

static enum jitdis_status fail_to_write(const struct jitdis_recording *recording, const char *name,
                                        struct jitdis_error *error)
{
    return jd_fail(error, JITDIS_IO_ERROR, "cannot write %s/%s: %s", recording->path, name,
                   strerror(errno));
}

static size_t count_files(const struct jitdis_recording *recording, const char *pattern)
{
    size_t count = 0;
    DIR *entries = opendir(recording->path);
    for (const struct dirent *entry; entries && (entry = readdir(entries));)
        count += strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0 &&
                 fnmatch(pattern, entry->d_name, 0) == 0;
    if (entries)
        closedir(entries);
    return count;
}

int jd_recording_folder(const struct jitdis_recording *recording)
{
    return recording->folder;
}

int jd_recording_open(const struct jitdis_recording *recording, const char *name, int flags)
{
    return openat(recording->folder, name, flags | O_CLOEXEC | O_NOFOLLOW, S_IRUSR | S_IWUSR);
}

void jitdis_recording_note_loss(struct jitdis_recording *recording, const char *cause)
{
    size_t count = json_array_size(recording->losses);
    for (size_t i = 0; i < count; i++)
        if (strcmp(json_string_value(json_array_get(recording->losses, i)), cause) == 0)
            return;
    struct jitdis_error clean;
    jd_set_error(&clean, JITDIS_OK, "%s", cause);
    if (count < MOST_LOSSES)
        json_array_append_new(recording->losses, json_string(clean.message));
}

const char *jitdis_recording_loss(const struct jitdis_recording *recording, size_t index)
{
    return json_string_value(json_array_get(recording->losses, index));
}

static FILE *open_to_write(const struct jitdis_recording *recording, const char *name, int flags)
{
    int fd = jd_recording_open(recording, name, O_WRONLY | O_CREAT | flags);
    FILE *file = fd < 0 ? NULL : fdopen(fd, "w");
    if (fd >= 0 && !file)
        close(fd);
    return file;
}

/* Returns 0 or an error number. Only one of two that start at once can create the marker. */
static int mark_empty_folder(struct jitdis_recording *recording)
{
    if (count_files(recording, "*"))
        return EEXIST;
    int fd = jd_recording_open(recording, JD_RECORDING_MARKER, O_WRONLY | O_CREAT | O_EXCL);
    if (fd < 0)
        return errno;
    recording->is_marked = true;
    /* The description must find room even on a disk that has filled up, to say just that. */
    jd_reserve_disk_space(fd, DESCRIPTION_ROOM);
    /* This fails for another user's folder. The files in it are private all the same. */
    fchmod(recording->folder, S_IRWXU);
    close(fd);
    return 0;
}

enum jitdis_status jitdis_recording_create(const char *folder, struct jitdis_error *error,
                                           struct jitdis_recording **out)
{
    *out = NULL;
    size_t path_size = strlen(folder) + 1;
    struct jitdis_recording *recording = calloc(1, sizeof *recording + path_size);
    if (!recording)
        return jd_no_memory(error);
    memcpy(recording->path, folder, path_size);
    recording->start = time(NULL);
    recording->folder = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    int fault = recording->folder < 0                ? errno
                : (recording->losses = json_array()) ? mark_empty_folder(recording)
                                                     : ENOMEM;
    if (!fault) {
        *out = recording;
        return JITDIS_OK;
    }
    jd_set_error(error, JITDIS_IO_ERROR, "cannot record into %s: %s", folder,
                 fault == EEXIST ? "it is not empty" : strerror(fault));
    jitdis_recording_destroy(recording);
    return JITDIS_IO_ERROR;
}

static enum jitdis_status compress(struct jitdis_recording *recording, ZSTD_inBuffer in,
                                   ZSTD_EndDirective directive, struct jitdis_error *error)
{
    if (!recording->zstd)
        recording->zstd = ZSTD_createCCtx();
    if (!recording->zstd)
        return jd_no_memory(error);
    if (!recording->samples)
        recording->samples = open_to_write(recording, UNFINISHED_SAMPLES, O_TRUNC);
    if (!recording->samples)
        return fail_to_write(recording, JD_RECORDING_PACKED_SAMPLES, error);
    char packed[32 << 10];
    size_t left;
    do {
        ZSTD_outBuffer out = {packed, sizeof packed, 0};
        left = ZSTD_compressStream2(recording->zstd, &out, &in, directive);
        if (ZSTD_isError(left))
            return jd_no_memory(error);
        if (fwrite(packed, 1, out.pos, recording->samples) != out.pos)
            return fail_to_write(recording, JD_RECORDING_PACKED_SAMPLES, error);
    } while (directive == ZSTD_e_end ? left > 0 : in.pos < in.size);
    return JITDIS_OK;
}

static enum jitdis_status write_samples(struct jitdis_recording *recording, ZSTD_inBuffer in,
                                        ZSTD_EndDirective directive, struct jitdis_error *error)
{
    if (recording->has_ended_samples)
        return jd_fail(error, JITDIS_BAD_ARGUMENT,
                       "%s: its samples were already kept, or could not be written",
                       recording->path);
    enum jitdis_status status = compress(recording, in, directive, error);
    recording->has_ended_samples = status != JITDIS_OK || directive == ZSTD_e_end;
    return status;
}

enum jitdis_status jitdis_recording_add_samples(struct jitdis_recording *recording,
                                                const char *text, size_t size,
                                                struct jitdis_error *error)
{
    return write_samples(recording, (ZSTD_inBuffer){text, size, 0}, ZSTD_e_continue, error);
}

enum jitdis_status jitdis_recording_keep_samples(struct jitdis_recording *recording,
                                                 struct jitdis_error *error)
{
    enum jitdis_status status =
        write_samples(recording, (ZSTD_inBuffer){"", 0, 0}, ZSTD_e_end, error);
    if (status != JITDIS_OK)
        return status;
    bool is_written = fclose(recording->samples) == 0;
    recording->samples = NULL;
    if (!is_written || renameat(recording->folder, UNFINISHED_SAMPLES, recording->folder,
                                JD_RECORDING_PACKED_SAMPLES) != 0)
        return fail_to_write(recording, JD_RECORDING_PACKED_SAMPLES, error);
    return JITDIS_OK;
}

static json_t *describe(const struct jitdis_recording *recording, const char *const *command,
                        int exit_status)
{
    json_t *words = json_array();
    for (; *command; command++) {
        json_t *word = json_string(*command); /* NULL if it is not UTF-8 */
        json_array_append_new(words, word ? word : json_null());
    }
    struct utsname system;
    uname(&system);
    struct tm date;
    char start[32];
    strftime(start, sizeof start, "%FT%TZ", gmtime_r(&recording->start, &date));
    return json_pack("{s:s, s:i, s:s, s:o, s:s, s:s, s:i, s:O}", "format", JD_RECORDING_FORMAT,
                     "version", JD_RECORDING_VERSION, "jitdis", jitdis_version(), "command", words,
                     "started", start, "machine", system.machine, "exit_status", exit_status,
                     "losses", recording->losses);
}

static void remove_temporary_files(struct jitdis_recording *recording, bool with_marker)
{
    if (!recording->is_marked)
        return;
    unlinkat(recording->folder, UNFINISHED_SAMPLES, 0);
    if (with_marker)
        unlinkat(recording->folder, JD_RECORDING_MARKER, 0);
    recording->is_marked = false;
    recording->has_ended_samples = true;
}

enum jitdis_status jitdis_recording_finish(struct jitdis_recording *recording,
                                           const char *const *command, int exit_status,
                                           struct jitdis_error *error)
{
    json_t *description = describe(recording, command, exit_status);
    FILE *file = description ? open_to_write(recording, JD_RECORDING_MARKER, 0) : NULL;
    bool is_written = file && json_dumpf(description, file, JSON_INDENT(2)) == 0;
    is_written &= file && fclose(file) == 0;
    is_written = is_written && renameat(recording->folder, JD_RECORDING_MARKER, recording->folder,
                                        JD_RECORDING_DESCRIPTION) == 0;
    enum jitdis_status status = is_written ? JITDIS_OK
                                : description
                                    ? fail_to_write(recording, JD_RECORDING_DESCRIPTION, error)
                                    : jd_no_memory(error);
    json_decref(description);
    /* Without a description the marker stays, and tells readers that all may not be there. */
    remove_temporary_files(recording, false);
    return status;
}

size_t jitdis_recording_process_count(const struct jitdis_recording *recording)
{
    return count_files(recording, JD_RECORDING_DUMPS);
}

void jitdis_recording_destroy(struct jitdis_recording *recording)
{
    if (!recording)
        return;
    remove_temporary_files(recording, true);
    json_decref(recording->losses);
    if (recording->samples)
        fclose(recording->samples);
    if (recording->folder >= 0)
        close(recording->folder);
    ZSTD_freeCCtx(recording->zstd);
    free(recording);
}
