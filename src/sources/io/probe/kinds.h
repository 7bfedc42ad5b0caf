/* How the entry points of entries.S are handled. Also for the assembler. */
#pragma once

#define IO_DATA 0        /* the descriptor is `argument`, and the result counts bytes */
#define IO_DESCRIPTOR 1  /* likewise, with no bytes */
#define IO_FOLDER 2      /* likewise, of a DIR */
#define IO_PATH 3        /* the name is `argument`, if that is not 0 */
#define IO_PATH_AT 4     /* and the one before is a folder's descriptor */
#define IO_OPEN_STREAM 5 /* as IO_PATH, and the result is a FILE */
#define IO_OPEN_FOLDER 6 /* or a DIR */
#define IO_CLOSE 7
#define IO_REPLACE 8    /* untimed; the descriptor `argument` comes to mean something else */
#define IO_CLOSE_MANY 9 /* untimed; all from that one on may */
#define IO_CLOSE_FOLDER 10

/* As enum operation has them. */
#define READ 0
#define WRITE 1
#define OPEN 2
#define STAT 3
#define SYNC 4
#define OTHER 5
