/* Expands the macros that a file of C defines once, and outside any #if. Others stay names. */
#pragma once

#include "language/tokens.h"

/* Of the text after "define". Brackets are not paired. */
typedef token_list macro_scanner(const char *text);

/* Replaces the list. Each new token has the line of the macro's name. */
void macros_expand(token_list *tokens, macro_scanner *scan);
