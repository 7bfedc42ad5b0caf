/* interrupted CASE: leaves or repeats blocking calls in ways that pass by eaves. */
#include <fcntl.h>
#include <pthread.h>
#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

static sigjmp_buf timeout;

static void time_out(int number)
{
    siglongjmp(timeout, number);
}

static int jumps(void)
{
    static int tries, zeros;
    char byte;
    zeros = open("/dev/zero", O_RDONLY);
    signal(SIGALRM, time_out);
    sigsetjmp(timeout, 1);
    if (tries++ < 100) {
        ualarm(500, 0);
        while (read(zeros, &byte, 1) == 1)
            ;
    }
    return write(creat("after", 0600), "x", 1) != 1;
}

static int raw_fork(void)
{
    int status = 0;
    long child = syscall(SYS_clone, SIGCHLD, 0, 0, 0, 0);
    usleep(child ? 50000 : 100000);
    if (!child)
        _exit(0);
    return waitpid((pid_t)child, &status, 0) < 0 || status ||
           write(creat("after", 0600), "x", 1) != 1;
}

static void *look_up(void *delay)
{
    usleep(*(unsigned *)delay);
    return access("after", R_OK) ? delay : NULL;
}

static int two_threads(void)
{
    static unsigned delays[] = {1000, 20000};
    pthread_t threads[2];
    for (int i = 0; i < 2; i++)
        pthread_create(&threads[i], NULL, look_up, &delays[i]);
    return pthread_join(threads[1], NULL) || pthread_join(threads[0], NULL) ||
           write(creat("after", 0600), "x", 1) != 1;
}

int main(int count, char **words)
{
    const char *name = words[count - 1];
    return !strcmp(name, "jumps")      ? jumps()
           : !strcmp(name, "raw_fork") ? raw_fork()
                                       : two_threads();
}
