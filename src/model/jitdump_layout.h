/* The numbers of perf's jitdump format. */
#ifndef JD_MODEL_JITDUMP_LAYOUT_H
#define JD_MODEL_JITDUMP_LAYOUT_H

enum {
    JD_JITDUMP_MAGIC = 0x4a695444,
    JD_JITDUMP_HEADER_SIZE = 40,
    JD_RECORD_HEADER_SIZE = 16,
};

enum jd_record_id {
    JD_RECORD_LOAD,
    JD_RECORD_MOVE,
    JD_RECORD_DEBUG,
    JD_RECORD_CLOSE,
    JD_RECORD_UNWIND,
};

#endif
