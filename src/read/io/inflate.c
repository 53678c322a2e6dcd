#include "read/io/inflate.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>
#include <zstd.h>

enum {
    GZIP_WINDOW_BITS = 16 + MAX_WBITS
};

struct jd_inflater {
    ZSTD_DStream *zstd; /* NULL: gzip */
    z_stream gzip;
    bool in_frame;
    uint64_t consumed;
    const char *fault;
    ZSTD_inBuffer pending;
    uint8_t buffer[64 << 10];
};

static bool is_gzip(const uint8_t *head)
{
    return head[0] == 0x1f && head[1] == 0x8b && head[2] == Z_DEFLATED;
}

bool jd_is_compressed(const uint8_t *head, size_t size)
{
    if (size < JD_COMPRESSION_MAGIC_SIZE)
        return false;
    uint64_t magic = jd_load(head, JD_COMPRESSION_MAGIC_SIZE, false);
    return is_gzip(head) || magic == ZSTD_MAGICNUMBER ||
           (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
}

struct jd_inflater *jd_inflater_create(const uint8_t *head, size_t size)
{
    struct jd_inflater *inflater = calloc(1, sizeof *inflater);
    if (!inflater)
        return NULL;
    memcpy(inflater->buffer, head, size);
    inflater->pending = (ZSTD_inBuffer){inflater->buffer, size, 0};
    inflater->consumed = size;
    if (is_gzip(head) ? inflateInit2(&inflater->gzip, GZIP_WINDOW_BITS) == Z_OK
                      : (inflater->zstd = ZSTD_createDStream()) != NULL)
        return inflater;
    free(inflater);
    return NULL;
}

void jd_inflater_destroy(struct jd_inflater *inflater)
{
    if (!inflater)
        return;
    if (inflater->zstd)
        ZSTD_freeDStream(inflater->zstd);
    else
        inflateEnd(&inflater->gzip);
    free(inflater);
}

void jd_inflater_restart(struct jd_inflater *inflater)
{
    if (inflater->zstd)
        ZSTD_DCtx_reset(inflater->zstd, ZSTD_reset_session_only);
    else
        inflateReset(&inflater->gzip);
    inflater->consumed = inflater->pending.size = inflater->pending.pos = 0;
    inflater->in_frame = false;
    inflater->fault = NULL;
}

uint64_t jd_inflater_consumed(const struct jd_inflater *inflater)
{
    return inflater->consumed;
}

static void step_zstd(struct jd_inflater *inflater, ZSTD_outBuffer *out)
{
    size_t result = ZSTD_decompressStream(inflater->zstd, out, &inflater->pending);
    inflater->in_frame = result != 0;
    if (ZSTD_isError(result))
        inflater->fault = ZSTD_getErrorName(result);
}

static void step_gzip(struct jd_inflater *inflater, ZSTD_outBuffer *out)
{
    z_stream *stream = &inflater->gzip;
    stream->next_in = inflater->buffer + inflater->pending.pos;
    stream->avail_in = (uInt)(inflater->pending.size - inflater->pending.pos);
    stream->next_out = out->dst;
    stream->avail_out = (uInt)JD_MIN(out->size, UINT_MAX);
    int result = inflate(stream, Z_NO_FLUSH);
    inflater->pending.pos = (size_t)(stream->next_in - inflater->buffer);
    out->pos = (size_t)(stream->next_out - (Bytef *)out->dst);

    inflater->in_frame = result != Z_STREAM_END;
    if (result == Z_STREAM_END)
        inflateReset(stream); /* members may be concatenated */
    else if (result != Z_OK && result != Z_BUF_ERROR)
        inflater->fault = stream->msg ? stream->msg : zError(result);
}

// NOLINTNEXTLINE(readability-non-const-parameter): `out` is written through `produced`
ssize_t jd_inflater_read(struct jd_inflater *inflater, int fd, uint8_t *out, size_t room,
                         const char **fault)
{
    *fault = NULL;
    while (!inflater->fault) {
        if (inflater->in_frame || inflater->pending.pos < inflater->pending.size) {
            ZSTD_outBuffer produced = {out, room, 0};
            (inflater->zstd ? step_zstd : step_gzip)(inflater, &produced);
            if (produced.pos)
                return (ssize_t)produced.pos;
        }
        if (inflater->fault || inflater->pending.pos < inflater->pending.size)
            continue;

        ssize_t size = TEMP_FAILURE_RETRY(read(fd, inflater->buffer, sizeof inflater->buffer));
        if (size < 0 || (size == 0 && !inflater->in_frame))
            return size;
        if (size == 0)
            inflater->fault = "it is cut off";
        inflater->pending = (ZSTD_inBuffer){inflater->buffer, (size_t)size, 0};
        inflater->consumed += (uint64_t)size;
    }
    *fault = inflater->fault;
    return -1;
}
