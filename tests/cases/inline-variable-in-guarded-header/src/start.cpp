#include "tune/all.hpp"

void choose_defaults()
{
    tune::streams = 4;
    tune::loads_lazily = true;
}
