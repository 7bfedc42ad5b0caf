/* The functions of libc that work on files. Fortran's and C++'s streams, HDF5 and netCDF all end in
 * these, and stdio in the hooks of probe.c. */
#include "runtime/arch/stubs.h"
#include "sources/io/probe/kinds.h"

dispatcher io_forward

.macro calls kind, operation, argument, names:vararg
.irp name, \names
    interpose io_forward, \name, \kind, \operation, \argument
.endr
.endm

calls IO_DESCRIPTOR, READ, 1, pread, pread64, readv, preadv, preadv64, preadv2, preadv64v2
calls IO_DESCRIPTOR, READ, 1, __read_chk, __pread_chk, __pread64_chk
calls IO_DESCRIPTOR, WRITE, 1, pwrite, pwrite64, writev, pwritev, pwritev64, pwritev2, pwritev64v2
calls IO_DESCRIPTOR, WRITE, 1, sendfile, sendfile64
calls IO_DESCRIPTOR, WRITE, 3, copy_file_range

calls IO_DESCRIPTOR, SYNC, 1, fsync, fdatasync, syncfs, sync_file_range
calls IO_PATH, SYNC, 0, msync
calls IO_DESCRIPTOR, OTHER, 1, ftruncate, ftruncate64, fallocate, fallocate64
calls IO_DESCRIPTOR, OTHER, 1, posix_fallocate, posix_fallocate64, flock, lockf, lockf64

calls IO_PATH, OPEN, 1, open, open64, creat, creat64, __open_2, __open64_2
calls IO_PATH_AT, OPEN, 2, openat, openat64, __openat_2, __openat64_2
calls IO_OPEN_STREAM, OPEN, 1, fopen, fopen64, freopen, freopen64
calls IO_OPEN_FOLDER, OPEN, 1, opendir

calls IO_FOLDER, STAT, 1, readdir, readdir64
calls IO_DESCRIPTOR, STAT, 1, fstat, fstat64
calls IO_DESCRIPTOR, STAT, 2, __fxstat, __fxstat64
calls IO_PATH, STAT, 1, stat, stat64, lstat, lstat64, access
calls IO_PATH, STAT, 2, __xstat, __xstat64, __lxstat, __lxstat64
calls IO_PATH_AT, STAT, 2, fstatat, fstatat64, statx, faccessat
calls IO_PATH_AT, STAT, 3, __fxstatat, __fxstatat64
calls IO_PATH, OTHER, 1, unlink, remove, rename, mkdir, rmdir, truncate, truncate64
calls IO_PATH_AT, OTHER, 2, unlinkat, renameat, mkdirat

calls IO_CLOSE, OTHER, 1, close
calls IO_REPLACE, 0, 2, dup2, dup3
calls IO_CLOSE_MANY, 0, 1, close_range, closefrom
calls IO_CLOSE_FOLDER, 0, 1, closedir
