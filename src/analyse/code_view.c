#include "analyse/code_view.h"
#include "runtime/roles.h"

static struct jd_analysis *analysis_of(const struct jd_code_view *view)
{
    return ((const struct jd_analysis_view *)view)->analysis;
}

static bool decode(const struct jd_code_view *view, uint64_t address, struct jd_insn *insn)
{
    const struct jd_analysis *analysis = analysis_of(view);
    uint32_t position = jd_position_of(analysis, address);
    unsigned size = position == JD_NOWHERE ? 0 : analysis->marks[position] & JD_MARK_SIZE;
    if (size)
        jd_decode_at(analysis, position, insn);
    return size && size == insn->facts.size;
}

static bool has_label(const struct jd_code_view *view, uint64_t address)
{
    return jd_label_at(analysis_of(view), jd_position_of(analysis_of(view), address));
}

static void annotate(const struct jd_code_view *view, uint64_t address, const char *text)
{
    JD_APPEND(((const struct jd_analysis_view *)view)->arena, analysis_of(view)->remarks,
              (struct jd_remark){address, JD_REMARK_IDIOM, .text = text});
}

struct jd_analysis_view jd_view_of(struct jd_analysis *analysis, struct jd_arena *arena)
{
    return (struct jd_analysis_view){
        {analysis->method, analysis->decoders[0], decode, has_label, annotate}, analysis, arena};
}

void jd_annotate_idioms(struct jd_analysis *analysis, struct jd_arena *arena)
{
    const struct jd_role_rules *rules = jd_roles_of(analysis->method->runtime);
    const struct jd_analysis_view view = jd_view_of(analysis, arena);
    size_t remark_count = rules->annotate_relocation ? analysis->remarks.count : 0;
    for (size_t i = 0; i < remark_count; i++) {
        struct jd_remark remark = analysis->remarks.at[i];
        if (remark.kind == JD_REMARK_RELOCATION)
            rules->annotate_relocation(&view.public, remark.address, remark.relocation);
    }
    for (size_t i = 0; rules->annotate_data && i < analysis->data.count; i++)
        rules->annotate_data(&view.public, analysis->data.at[i].address, analysis->data.at[i].what);
    if (rules->annotate_method)
        rules->annotate_method(&view.public);
}
