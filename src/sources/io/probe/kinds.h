/* How the entry points of entries.S are handled. Also for the assembler. */
#pragma once

#define IO_DESCRIPTOR 0  /* it is `argument`; the result of a read or a write counts bytes */
#define IO_FOLDER 1      /* `argument` is a DIR */
#define IO_PATH 2        /* the name is `argument`, if that is not 0 */
#define IO_PATH_AT 3     /* and the one before is a folder's descriptor */
#define IO_OPEN_STREAM 4 /* as IO_PATH, and the result is a FILE */
#define IO_OPEN_FOLDER 5 /* or a DIR */
#define IO_CLOSE 6
#define IO_REPLACE 7    /* untimed; the descriptor `argument` comes to mean something else */
#define IO_CLOSE_MANY 8 /* untimed; all from that one on may */
#define IO_CLOSE_FOLDER 9

/* As enum operation has them. */
#define READ 0
#define WRITE 1
#define OPEN 2
#define STAT 3
#define SYNC 4
#define OTHER 5
