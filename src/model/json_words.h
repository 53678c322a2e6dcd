/* The words that JSON has for the model's enums, each list in the enum's order and ending in NULL.
 * Files are kept for years, so words and members are only ever added. */
#ifndef JD_MODEL_JSON_WORDS_H
#define JD_MODEL_JSON_WORDS_H

enum {
    JD_JSON_VERSION = 1
};

extern const char *const jd_segment_words[];
extern const char *const jd_anchor_words[];
extern const char *const jd_note_words[];
extern const char *const jd_region_words[];
extern const char *const jd_place_words[];

#endif
