/* Many instructions in one call. */
#include <stdlib.h>

#include "api/decoder.h"

enum {
    BATCH_SIZE = 256,
    WORD_BITS = 16,
    WORD_TEXT_ROOM = 1 << 21,
    BATCH_TEXT_ROOM = BATCH_SIZE * JD_TEXT_ROOM,
};

/* A four-byte instruction that reads the same at every address. */
struct known_word {
    uint32_t word;
    uint32_t text_size : 8; /* 0 in an empty slot */
    uint32_t flow : 3;
    uint32_t text : 21; /* an offset in `texts` */
};

/* Compiled code repeats whole words, so their text is kept, and handed out without a copy. */
struct word_table {
    struct known_word slots[1 << WORD_BITS]; /* by hash; a collision replaces */
    size_t used;
    char texts[WORD_TEXT_ROOM];
};

struct jd_batch {
    struct jitdis_decoded decoded[BATCH_SIZE];
    char texts[BATCH_TEXT_ROOM];
    bool has_words; /* the table has been cleared; those who never use it do not touch its pages */
    struct word_table words[]; /* one, for JD_BY_WORD */
};

struct jd_batch *jd_batch_create(enum jd_lookup lookup)
{
    struct jd_batch *batch =
        malloc(sizeof *batch + (lookup == JD_BY_WORD ? sizeof(struct word_table) : 0));
    if (batch)
        batch->has_words = false;
    return batch;
}

/* Returns where the next text may start. */
JD_HOT char *describe(struct jd_decoder *decoder, const struct jd_insn *insn, uint64_t address,
                      char *text, struct jitdis_decoded *out)
{
    out->address = address;
    out->target = jd_public_target(insn);
    out->size = insn->facts.size;
    out->flow = insn->facts.flow;
    out->has_target = insn->facts.reference != 0;
    out->displacement = jd_public_field(insn->facts.displacement);
    out->immediate = jd_public_field(insn->facts.immediate);
    char *end = jd_insn_text(decoder, insn, text);
    out->text = text;
    out->text_size = (uint8_t)(end - text);
    *end = '\0';
    return end + 1;
}

JD_HOT size_t decode_in_turn(struct jd_decoder *decoder, struct jd_batch *batch,
                             const uint8_t *bytes, size_t size, uint64_t address,
                             enum jd_lookup lookup)
{
    char *text = batch->texts;
    size_t count = 0;
    for (size_t at = 0; at < size && count < BATCH_SIZE; count++) {
        struct jd_insn insn;
        jd_decode_by(decoder, bytes + at, size - at, address + at, &insn, lookup);
        text = describe(decoder, &insn, address + at, text, &batch->decoded[count]);
        at += jd_insn_size(&insn);
    }
    return count;
}

JD_HOT struct known_word *slot_of(struct word_table *table, uint32_t word)
{
    return &table->slots[word * 0x9e3779b1U >> (32 - WORD_BITS)];
}

/* Fast path for JD_BY_WORD, with at least one whole word. Must give what decode_in_turn does. */
static size_t decode_words(struct jd_decoder *decoder, struct jd_batch *batch, const uint8_t *bytes,
                           size_t size, uint64_t address)
{
    struct word_table *table = batch->words;
    if (!batch->has_words || table->used > WORD_TEXT_ROOM - BATCH_TEXT_ROOM) {
        memset(table, 0, offsetof(struct word_table, texts));
        batch->has_words = true;
    }

    /* No step of this loop waits for another or branches, so many words are looked up at once. */
    size_t count = JD_MIN(size / 4, (size_t)BATCH_SIZE);
    uint8_t is_unknown[BATCH_SIZE];
    for (size_t i = 0; i < count; i++) {
        uint32_t word = (uint32_t)jd_load(bytes + 4 * i, 4, false);
        struct known_word known = *slot_of(table, word);
        batch->decoded[i] = (struct jitdis_decoded){address + 4 * i, 0, table->texts + known.text,
                                                    known.text_size, 4, known.flow};
        is_unknown[i] = (known.word != word) | !known.text_size;
    }
    uint8_t unknown[BATCH_SIZE];
    size_t unknown_count = 0;
    for (size_t i = 0; i < count; i++) {
        unknown[unknown_count] = (uint8_t)i;
        unknown_count += is_unknown[i];
    }

    char *text = batch->texts;
    for (size_t n = 0; n < unknown_count; n++) {
        size_t i = unknown[n], at = 4 * i;
        struct jitdis_decoded *out = &batch->decoded[i];
        struct jd_insn insn;
        jd_decode_by(decoder, bytes + at, size - at, address + at, &insn, JD_BY_WORD);
        text = describe(decoder, &insn, address + at, text, out);
        if (JD_UNLIKELY(jd_insn_size(&insn) != 4))
            return i + 1;
        /* The shape cache refuses what depends on the bytes that follow. */
        if (insn.facts.reference || !jd_is_stored(insn.link))
            continue;
        uint32_t word = (uint32_t)jd_load(bytes + at, 4, false);
        *slot_of(table, word) = (struct known_word){word, out->text_size, out->flow & 7U,
                                                    table->used & (WORD_TEXT_ROOM - 1)};
        jd_copy_blocks(table->texts + table->used, out->text, out->text_size + 1U, 32);
        table->used += out->text_size + 1U;
    }
    return count;
}

size_t jitdis_decode_many(struct jitdis_decoder *decoder, const void *bytes, size_t size,
                          uint64_t address, const struct jitdis_decoded **out)
{
    struct jd_decoder *inner = decoder->decoder;
    struct jd_batch *batch = decoder->batch;
    *out = batch->decoded;
    if (!size)
        return 0;
    jd_go_to(decoder, address);
    size_t count = inner->lookup == JD_BY_WORD && size >= 4
                       ? decode_words(inner, batch, bytes, size, address)
                       : JD_WITH_LOOKUP(inner, decode_in_turn, inner, batch, bytes, size, address);
    decoder->next_address = batch->decoded[count - 1].address + batch->decoded[count - 1].size;
    return count;
}
