#pragma once

#include "knowledge/rules/entry.h"
#include "knowledge/rules/history.h"

namespace gpucompat {

/// The parts of an entry's text. It fills `kind`, `type`, `parameters`, `value` and `text`, among others.
Declaration describe_entry(const Entry& entry);

enum class Defaults { marked, ignored };

/// A declaration's type and those of its parameters, as far as a caller can tell them.
std::string types_of(const Declaration& declaration, Defaults defaults);

/// What a compiler can tell of an entry: equal for two that differ only in their parameters' names, their storage class
/// or an enumerator's number.
std::string shape_of(const Entry& entry);

/// The offset past any `template <...>` at the start of a declaration.
std::size_t after_template_head(const std::string& text);

/// A function's text without its default arguments, as C needs it.
std::string without_defaults(const Entry& function);

} // namespace gpucompat
