#include "node/running_process.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/text.h"
#include "merge/merge.h"
#include "node/gather.h"
#include "store/spool.h"

bool merge_running_process(const char *segment, struct result *result, struct error *error)
{
    char *folder = path_folder(segment), *spool = text_format("%s/own-XXXXXX", folder);
    bool has_spool = mkdtemp(spool);
    char *path = text_format("%s/" NODE_FILE_PREFIX "0", spool);
    struct gathering gathering = {folder, node_open_folder(folder), .board = NULL};
    gethostname(gathering.file.summary.host, HOST_NAME_MAX);
    cpu_model_read(gathering.file.summary.cpu_model);
    gathering.file.summary.is_final = true;
    gather_own(&gathering, path_base(segment));
    /* It has waited for this process since its own last change, which is therefore its end. */
    LIST_EACH (entry, gathering.file.entries)
        entry->header.last_alive = 0;
    *result = (struct result){0};
    bool merged = (has_spool || fail(error, "cannot write in %s; free some space there", folder)) &&
                  node_file_write(&gathering.file, path, error) &&
                  merge_spool(spool, NULL, result, error);
    folder_remove(spool);
    close(gathering.folder);
    gathering_free(&gathering);
    free(path);
    free(spool);
    free(folder);
    return merged;
}
