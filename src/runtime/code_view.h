/* An analysed method, as a runtime's rules see it. */
#ifndef JD_RUNTIME_CODE_VIEW_H
#define JD_RUNTIME_CODE_VIEW_H

#include "isa/decoder.h"
#include "model/method.h"

struct jd_code_view {
    const struct jitdis_method *method;
    struct jd_decoder *decoder; /* for the operands of what `decode` gave last */
    /* False unless an instruction starts at `address`. */
    bool (*decode)(const struct jd_code_view *view, uint64_t address, struct jd_insn *insn);
    bool (*has_label)(const struct jd_code_view *view, uint64_t address);
    /* Shows `text`, which must outlive the analysis, beside the instruction at `address`. */
    void (*annotate)(const struct jd_code_view *view, uint64_t address, const char *text);
};

#endif
