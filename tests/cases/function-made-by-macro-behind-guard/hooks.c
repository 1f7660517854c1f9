#include "hooks.h"

void install_hooks(void)
{
    install_launch_hook();
    install_coredump_hook();
}
