#include "render/parts.h"

#include <stdlib.h>

#include "isa/text.h"
#include "jitdis/sinks.h"
#include "render/lines.h"

void jd_split_instruction(struct jd_split_instruction *split, char *end)
{
    char *text = split->text;
    *end = '\0';
    size_t size = jd_mnemonic_end(text);
    /* A text listing's decoders pad the mnemonic. */
    const char *rest = text + size + strspn(text + size, " ");
    if (rest > text + size + 1)
        memmove(text + size + 1, rest, strlen(rest) + 1);

    char *at = (char *)memcpy(split->pieces, text, strlen(text) + 1) + size;
    size_t count = 0;
    for (int depth = 0; *at; at++) {
        depth +=
            (*at == '[' || *at == '(' || *at == '{') - (*at == ']' || *at == ')' || *at == '}');
        if (!count || (*at == ',' && !depth && count < JD_MOST_OPERANDS)) {
            *at = '\0';
            split->operands[count++] = at + 1 + (at[1] == ' ');
        }
    }
    split->shown.text = text;
    split->shown.mnemonic = split->pieces;
    split->shown.operands = split->operands;
    split->shown.operand_count = count;
}

struct giver {
    const struct jd_rendering *rendering;
    bool (*take)(void *user, const struct jitdis_part *part);
    void *user;
    bool has_ended;
    struct jd_output output; /* into `written` */
    struct jitdis_string written;
};

static void give(struct giver *giver, struct jitdis_part part)
{
    giver->has_ended = giver->has_ended || (part.text && !giver->take(giver->user, &part));
}

static void give_written(struct giver *giver, enum jitdis_part_kind kind, uint64_t address)
{
    if (jd_output_flush(&giver->output, NULL) != JITDIS_OK)
        giver->rendering->arena->failed = giver->has_ended = true;
    if (giver->written.size)
        give(giver, (struct jitdis_part){kind, address, giver->written.text});
    giver->written.size = 0;
}

static void give_label(void *user, struct jd_line_place place, uint32_t label)
{
    struct giver *giver = user;
    jd_printf(&giver->output, "L%u", label);
    give_written(giver, JITDIS_PART_LABEL, place.address);
}

static void give_source(void *user, struct jd_line_place place, const struct jd_frame *frame)
{
    struct giver *giver = user;
    jd_write_frames(&giver->output, JD_FOR_TERMINAL, frame);
    give_written(giver, JITDIS_PART_SOURCE, place.address);
}

static void give_entry(void *user, struct jd_line_place place, const char *text)
{
    give(user, (struct jitdis_part){JITDIS_PART_ENTRY, place.address, text});
}

static void give_comment(void *user, struct jd_line_place place, const char *text)
{
    give(user, (struct jitdis_part){JITDIS_PART_COMMENT, place.address, text});
}

static bool give_item(void *user, const struct jd_item *item, struct jd_walk *walk)
{
    struct giver *giver = user;
    const struct jd_analysis *analysis = walk->analysis;
    struct jd_referent referent = jd_item_referent(analysis, item);
    struct jd_split_instruction split;
    split.shown =
        (struct jitdis_instruction){item->address,
                                    item->bytes,
                                    item->size,
                                    (enum jitdis_flow)item->insn.facts.flow,
                                    referent.reference != 0,
                                    referent.reference ? referent.target : 0,
                                    .displacement = jd_public_field(item->insn.facts.displacement),
                                    .immediate = jd_public_field(item->insn.facts.immediate)};
    jd_split_instruction(&split, jd_put_aliased_item(split.text, analysis, item));
    struct jd_heat heat = jd_heat_in(&analysis->method->samples, item->address, item->size);
    give(giver,
         (struct jitdis_part){item->data ? JITDIS_PART_DATA : JITDIS_PART_INSTRUCTION,
                              item->address, split.text, &split.shown,
                              referent.reference
                                  ? jd_label_at(analysis, jd_position_of(analysis, referent.target))
                                  : 0,
                              heat.count, .weight = heat.weight,
                              .role = jd_role_name(item->purpose & JD_PURPOSE_ROLE)});
    if (!jd_may_have_comments(item))
        return !giver->has_ended;
    struct jd_commenter commenter = {&giver->output, JD_FOR_TERMINAL, giver->rendering->namer,
                                     analysis, true};
    struct jd_name name = jd_item_symbol(&commenter, item, &referent);
    if (name.text)
        jd_write_name(&giver->output, JD_FOR_TERMINAL, &name);
    give_written(giver, JITDIS_PART_SYMBOL, item->address);
    jd_write_side_comments(&commenter, item, &referent, "", 0);
    give_written(giver, JITDIS_PART_SIDE_COMMENT, item->address);
    return !giver->has_ended;
}

static const struct jd_line_writer line_writer = {
    .label = give_label,
    .source = give_source,
    .entry = give_entry,
    .comment = give_comment,
    .item = give_item,
};

static void give_table(struct giver *giver, const struct jd_vm_table *table)
{
    give(giver, (struct jitdis_part){JITDIS_PART_TABLE, 0, table->title, .cells = table->columns,
                                     .cell_count = table->column_count});
    for (size_t i = 0; i < table->rows.count; i++) {
        const struct jd_table_row *row = &table->rows.at[i];
        char key[JD_ROW_KEY_ROOM];
        jd_put_row_key(key, giver->rendering->analysis->method, table, row);
        bool has_address = !table->base && row->place != JITDIS_NOWHERE;
        give(giver, (struct jitdis_part){JITDIS_PART_ROW, has_address ? row->key : 0, key,
                                         .cells = row->cells, .cell_count = table->column_count});
    }
}

void jd_give_parts(const struct jd_rendering *rendering,
                   bool (*take)(void *user, const struct jitdis_part *part), void *user)
{
    const struct jitdis_method *method = rendering->analysis->method;
    struct giver giver = {rendering, take, user};
    char buffer[2 * JD_OUTPUT_ROOM];
    jd_output_init(&giver.output, jitdis_string_sink(&giver.written), buffer, sizeof buffer);
    jd_write_lines(&line_writer, &giver, rendering->analysis, 0, rendering->analysis->size);
    for (size_t i = 0; i < method->tables.count; i++)
        give_table(&giver, &method->tables.at[i]);
    free(giver.written.text);
}
