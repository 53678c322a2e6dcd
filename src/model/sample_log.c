#include "model/sample_log.h"

#include <errno.h>
#include <stdlib.h>

#include "base/os/temporary.h"

enum {
    BLOCK_SAMPLES = 1 << 16
};

static void write_block(struct jd_sample_log *log)
{
    if (!log->file)
        log->file = jd_open_temporary();
    if (!log->file ||
        fwrite(log->block, sizeof *log->block, log->in_block, log->file) < log->in_block)
        log->error_number = errno;
    log->in_block = 0;
}

void jd_log_sample(struct jd_sample_log *log, struct jd_sample sample)
{
    if (!log->block && !(log->block = malloc(BLOCK_SAMPLES * sizeof *log->block))) {
        log->error_number = ENOMEM;
        return;
    }
    if (log->in_block == BLOCK_SAMPLES)
        write_block(log);
    if (log->error_number)
        return;
    log->block[log->in_block++] = sample;
    log->count++;
}

void jd_replay_samples(struct jd_sample_log *log,
                       void (*visit)(void *user, const struct jd_sample *samples, size_t count),
                       void *user)
{
    if (!log->file) {
        visit(user, log->block, log->in_block);
        return;
    }
    write_block(log);
    if (fseek(log->file, 0, SEEK_SET) != 0)
        log->error_number = errno;
    while (!log->error_number && !feof(log->file)) {
        size_t count = fread(log->block, sizeof *log->block, BLOCK_SAMPLES, log->file);
        if (ferror(log->file))
            log->error_number = EIO;
        visit(user, log->block, count);
    }
}

enum jitdis_status jd_sample_log_status(const struct jd_sample_log *log, struct jitdis_error *error)
{
    if (log->error_number == ENOMEM)
        return jd_no_memory(error);
    if (log->error_number)
        return jd_fail(error, JITDIS_IO_ERROR,
                       "cannot keep the samples in a temporary file in %s: %s; set TMPDIR",
                       jd_temporary_folder(), strerror(log->error_number));
    return JITDIS_OK;
}

void jd_sample_log_deinit(struct jd_sample_log *log)
{
    if (log->file)
        fclose(log->file);
    free(log->block);
    *log = (struct jd_sample_log){0};
}
