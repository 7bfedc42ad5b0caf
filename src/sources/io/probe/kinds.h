/* How the entry points of entries.S are handled. Also for the assembler. */
#pragma once

#define IO_DATA 0       /* the descriptor is `argument`, and the result counts bytes */
#define IO_DESCRIPTOR 1 /* likewise, with no bytes */
#define IO_PATH 2       /* the name is `argument` */
#define IO_PATH_AT 3    /* and the one before is a folder's descriptor */
#define IO_OPEN 4       /* as those two, and the result is a descriptor */
#define IO_OPEN_AT 5
#define IO_OPEN_STREAM 6 /* the result is a FILE */
#define IO_CLOSE 7
#define IO_REPLACE 8    /* untimed; the descriptor `argument` comes to mean something else */
#define IO_CLOSE_MANY 9 /* untimed; all from that one on may */
#define IO_CLOSE_FOLDER 10
#define IO_UNNAMED 11

/* As enum operation has them. */
#define READ 0
#define WRITE 1
#define OPEN 2
#define STAT 3
#define SYNC 4
#define OTHER 5
