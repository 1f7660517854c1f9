#pragma once

namespace tune {
inline bool loads_lazily = false;
}
