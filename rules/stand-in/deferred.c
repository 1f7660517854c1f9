/* What the build gets in place of an object, a library or a program. Each copy has its own number in the mark. */
__attribute__((used)) static volatile char mark[] = "gpucompat-deferred:00000000";

#ifdef PROGRAM
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

/* Has the program really built, now that it is needed, and becomes it. */
int main(int count, char** words) {
    char number[9] = "", path[sizeof REAL_FOLDER + 32];
    int status = 1, i;
    pid_t child;
    (void)count;
    for (i = 0; i < 8; ++i) {
        number[i] = mark[sizeof mark - 9 + i];
    }
    child = fork();
    if (child == 0) {
        execl(BUILDER, BUILDER, number, (char*)0);
        _exit(127);
    }
    if (waitpid(child, &status, 0) == child && status == 0) {
        sprintf(path, "%s/%s", REAL_FOLDER, number);
        execv(path, words);
    }
    return 126;
}
#endif
