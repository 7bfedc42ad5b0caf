/* Which files a report goes to. */
#include <stdlib.h>
#include <string.h>

#include "base/files.h"
#include "base/output.h"
#include "base/text.h"
#include "formats/talp_fields.h"

static const char *job_id(void)
{
    static const char *const names[] = {"SLURM_JOB_ID", "SLURM_JOBID", "FLUX_JOB_ID",
                                        "PBS_JOBID",    "LSB_JOBID",   "JOB_ID"};
    for (size_t i = 0; i < LENGTH(names); i++) {
        const char *id = getenv(names[i]);
        if (id && *id)
            return id;
    }
    return "0";
}

static const char *extension_of(const char *path)
{
    const char *dot = strrchr(path_base(path), '.');
    return dot ? dot : path + strlen(path);
}

char *talp_expand_path(const char *pattern, const struct talp_process *process, bool is_partial)
{
    char *path = text_copy("");
    for (const char *at = pattern,
                    *end = is_partial ? extension_of(pattern) : pattern + strlen(pattern);
         at < end; at++) {
        bool is_token = at[0] == '%' && at[1] && strchr("hpj%", at[1]);
        at += is_token;
        if (is_token && *at == 'p')
            text_append(&path, "%d", process->pid);
        else if (is_token && *at != '%')
            text_append(&path, "%s", *at == 'h' ? process->host : job_id());
        else
            text_append(&path, "%c", *at);
    }
    if (is_partial)
        text_append(&path, "_%s_%d.partial.json", process->host, process->pid);
    return path;
}

static bool append_csv(struct talp_profile *profile, const char *path, enum talp_option summary)
{
    struct output output;
    if (!output_open_in_place(&output, path, "ae"))
        return false;
    talp_write_csv(profile, output.stream, summary, !output.start);
    return output_close(&output);
}

static bool write_csv_files(struct talp_profile *profile, const char *path)
{
    static const struct {
        enum talp_option summary;
        const char *suffix;
    } kinds[] = {{TALP_POP_METRICS, "-pop"}, {TALP_PROCESS, "-process"}, {TALP_NODE, "-node"}};
    unsigned wanted = profile->options & TALP_SUMMARIES;
    const char *extension = extension_of(path);
    bool written = true;
    for (size_t i = 0; written && i < LENGTH(kinds); i++) {
        char *own = text_format("%.*s%s%s", (int)(extension - path), path,
                                wanted == kinds[i].summary ? "" : kinds[i].suffix, extension);
        written = !(wanted & kinds[i].summary) || append_csv(profile, own, kinds[i].summary);
        free(own);
    }
    return written;
}

bool talp_write_file(struct talp_profile *profile, const char *path)
{
    struct output output;
    folder_create_for(path);
    if (!strcasecmp(extension_of(path), ".csv"))
        return write_csv_files(profile, path);
    if (!output_open(&output, path, 0))
        return false;
    bool is_json = !strcasecmp(extension_of(path), ".json");
    (is_json ? talp_write_json : talp_write_text)(profile, output.stream);
    return output_close(&output);
}
