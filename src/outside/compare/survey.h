/* Reads many results, each down to a few figures. Their authors are not the reader, so this is done
 * in child processes, with bounds on time and memory: no file can hang or crash the caller. It
 * forks, and waits for any child, so the caller must have no other thread or child. */
#pragma once

#include "compare/core_time.h"
#include "compare/inputs.h"

#define JOB_TEXT 128

/* Its text is valid UTF-8, and empty where the result has none. */
struct job {
    char id[JOB_TEXT], program[JOB_TEXT], user[JOB_TEXT], account[JOB_TEXT], job_id[JOB_TEXT];
    char started[32];
    int64_t ended_well;
    struct core_use use;
};

struct reading {
    enum {
        READING_NONE, /* the input has a fault, or is one of TALP's files */
        READING_BEGUN,
        READING_FAILED,
        READING_UNWANTED,   /* it lacks a tag */
        READING_EXPERIMENT, /* counted, or of a machine */
        READING_JOB,
    } outcome;
    pid_t reader;
    union {
        struct job job;
        struct error error; /* if it failed */
    };
};

struct survey {
    const struct inputs *inputs; /* borrowed */
    struct reading *readings;    /* one for each of them */
};

/* Each of `tags` is KEY or KEY=VALUE. */
bool result_has_tags(const struct result *result, const text_list *tags);

/* Free the survey either way. */
bool survey_read(struct survey *survey, const struct inputs *inputs, const text_list *tags,
                 struct error *error);
void survey_free(struct survey *survey);

/* Why that input cannot be read, or NULL. */
const char *survey_fault(const struct survey *survey, size_t input);
