/* LLVM's file is a row of YAML documents, most of them from other passes than the vectorizer. */
#include <stdlib.h>
#include <string.h>
#include <yaml.h>

#include "base/text.h"
#include "passes/advice/inputs/remarks.h"

#define DOCUMENT_START "--- !"
#define PASS "loop-vectorize"

/* By the remark's name. */
static const struct remark_phrase phrases[] = {
    {"MissedExplicitlyDisabled", REMARK_CAUSE_DISABLED},
    {"AllDisabled", REMARK_CAUSE_DISABLED},
    {"UnsafeDep", REMARK_CAUSE_DEPENDENCE},
    {"UnsafeMemDep", REMARK_CAUSE_DEPENDENCE},
    {"CantIdentifyArrayBounds", REMARK_CAUSE_ALIASING},
    {"CantReorderMemOps", REMARK_CAUSE_ALIASING},
    {"CantCheckMemDepsAtRunTime", REMARK_CAUSE_ALIASING},
    {"CantVersionLoopWithOptForSize", REMARK_CAUSE_ALIASING},
    {"CantVectorizeStoreToLoopInvariantAddress", REMARK_CAUSE_ALIASING},
    {"CantReorderFPOps", REMARK_CAUSE_FLOAT_ORDER},
    {"UnsafeFP", REMARK_CAUSE_FLOAT_ORDER},
    {"CantVectorizeLibcall", REMARK_CAUSE_CALL},
    {"CantVectorizeIntrinsic", REMARK_CAUSE_CALL},
    {"NonReductionValueUsedOutsideLoop", REMARK_CAUSE_SCALAR_CYCLE},
    {"UnidentifiedPHI", REMARK_CAUSE_SCALAR_CYCLE},
    {"CFGNotUnderstood", REMARK_CAUSE_BRANCHES},
    {"LoopContainsSwitch", REMARK_CAUSE_BRANCHES},
    {"NoCFGForSelect", REMARK_CAUSE_BRANCHES},
    {"CantComputeNumberOfIterations", REMARK_CAUSE_TRIPS_UNKNOWN},
    {"NoInductionVariable", REMARK_CAUSE_TRIPS_UNKNOWN},
    {"VectorizationNotBeneficial", REMARK_CAUSE_COST},
    {"CantVectorizeInstruction", REMARK_CAUSE_STATEMENT},
    {"NotInnerMostLoop", REMARK_CAUSE_NESTED},
    {0},
};

static yaml_node_t *member_of(yaml_document_t *document, const yaml_node_t *mapping,
                              const char *key)
{
    if (!mapping || mapping->type != YAML_MAPPING_NODE)
        return NULL;
    for (const yaml_node_pair_t *pair = mapping->data.mapping.pairs.start;
         pair < mapping->data.mapping.pairs.top; pair++) {
        const yaml_node_t *name = yaml_document_get_node(document, pair->key);
        if (name->type == YAML_SCALAR_NODE && !strcmp((const char *)name->data.scalar.value, key))
            return yaml_document_get_node(document, pair->value);
    }
    return NULL;
}

static const char *text_of(yaml_document_t *document, const yaml_node_t *mapping, const char *key)
{
    const yaml_node_t *node = member_of(document, mapping, key);
    return node && node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value : "";
}

static void add_document(yaml_document_t *document, remark_list *remarks)
{
    const yaml_node_t *root = yaml_document_get_root_node(document);
    const yaml_node_t *place = member_of(document, root, "DebugLoc");
    const char *name = text_of(document, root, "Name");
    bool is_vectorized = !strcmp(name, "Vectorized");
    enum remark_cause cause =
        is_vectorized ? REMARK_CAUSE_VECTORIZED : remark_cause_in(name, phrases);
    if (place && !strcmp(text_of(document, root, "Pass"), PASS))
        *LIST_ADD(*remarks) = (struct remark){
            text_copy(text_of(document, place, "File")), text_copy(name),
            strtol(text_of(document, place, "Line"), NULL, 10), cause,
            is_vectorized || cause == REMARK_CAUSE_COST || text_starts_with(name, "Missed") ||
                text_starts_with(name, "Interleav")};
}

static bool read_document(const char *text, size_t size, remark_list *remarks)
{
    yaml_parser_t parser;
    yaml_document_t document;
    if (!yaml_parser_initialize(&parser))
        memory_exhausted();
    yaml_parser_set_input_string(&parser, (const unsigned char *)text, size);
    bool is_read = yaml_parser_load(&parser, &document);
    if (is_read) {
        add_document(&document, remarks);
        yaml_document_delete(&document);
    }
    yaml_parser_delete(&parser);
    return is_read;
}

bool remarks_read_llvm(const char *text, size_t size, remark_list *remarks, struct error *error)
{
    const char *end = text + size;
    if (size && !text_starts_with(text, DOCUMENT_START))
        return fail(error, "is not in LLVM's YAML format");
    for (const char *next; text < end; text = next) {
        next = memmem(text, (size_t)(end - text), "\n" DOCUMENT_START, strlen("\n" DOCUMENT_START));
        next = next ? next + 1 : end;
        size_t length = (size_t)(next - text);
        if (memmem(text, length, PASS, strlen(PASS)) && !read_document(text, length, remarks))
            return fail(error, "is damaged or cut short");
    }
    return true;
}
