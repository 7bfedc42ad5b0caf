/* Becomes the command as a program in Go would, without libc. */
#include <sys/syscall.h>
#include <unistd.h>

int main(int count, char **words)
{
    return count < 2 || syscall(SYS_execve, words[1], words + 1, environ);
}
