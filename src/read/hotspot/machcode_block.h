/* The steps that both ways of reading a [MachCode] block take. */
#ifndef JD_READ_HOTSPOT_MACHCODE_BLOCK_H
#define JD_READ_HOTSPOT_MACHCODE_BLOCK_H

#include "read/log.h"

/* Labels come before the address that they are for. */
static inline void jd_hotspot_place_labels(struct jd_log *log, uint64_t address)
{
    struct jd_hotspot_block *block = &log->hotspot.block;
    struct jitdis_method *method = log->method;
    for (; block->placed_entries < method->entries.count; block->placed_entries++)
        if (!method->entries.at[block->placed_entries].address)
            method->entries.at[block->placed_entries].address = address;
    for (; block->placed_notes < method->notes.count; block->placed_notes++)
        if (!method->notes.at[block->placed_notes].address)
            method->notes.at[block->placed_notes].address = address;
}

/* For a line that starts with `address`, once the code reaches up to there. */
static inline void jd_hotspot_arrive(struct jd_log *log, uint64_t address)
{
    struct jd_hotspot_block *block = &log->hotspot.block;
    jd_hotspot_place_labels(log, address);
    block->address = address;
    block->row_line = log->text.number;
    block->foreign_lines = 0;
    block->is_in_debug_info = block->is_in_layout = false;
}

/* A comment is about the unit at its address, whose size shows only in the row after it. */
static inline void jd_hotspot_size_comments(struct jd_log *log, uint32_t unit)
{
    struct jd_hotspot_block *block = &log->hotspot.block;
    struct jitdis_method *method = log->method;
    for (; block->sized_notes < method->notes.count; block->sized_notes++)
        method->notes.at[block->sized_notes].size = unit;
    for (; block->sized_relocations < method->relocations.count; block->sized_relocations++)
        method->relocations.at[block->sized_relocations].size = unit;
}

/* machcode.c: ends the row that waits, now that the next address is known. */
void jd_hotspot_move_to(struct jd_log *log, uint64_t address);

/* machcode_fast.c: takes the lines that follow, for as long as they are just as the JVM writes
 * them. That may be none. */
void jd_hotspot_read_clean_lines(struct jd_log *log);

#endif
