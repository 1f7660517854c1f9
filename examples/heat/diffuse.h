#pragma once

enum { CELLS = 256 };

#ifdef __cplusplus
extern "C"
#endif
void diffuse(float* rod, int steps);
