#pragma once

#include "build/reading/traced_text.h"

namespace gpucompat::reading {

enum class ScriptDialect { python, meson };

/// An expression or a statement of a setup.py or a meson.build.
struct ScriptNode {
    enum class Kind {
        opaque,        ///< Not understood.
        name,          ///< `word`
        constant,      ///< `text`
        concatenation, ///< The parts of an f-string.
        list,          ///< The items. `word` is "(" for a tuple.
        dictionary,    ///< Keys and values in turn.
        comprehension, ///< The item, the variable, the list, and any conditions.
        attribute,     ///< The object, and `word`.
        subscript,     ///< The object and the index.
        call,          ///< The callee and the arguments.
        keyword,       ///< An argument or a parameter called `word`, with any value.
        operation,     ///< `word` and one or two operands.
        choice,        ///< The condition, and the value if it holds and if not.
        block,         ///< The statements.
        assignment,    ///< The variable and the value. `word` is `=` or `+=`.
        branches,      ///< Conditions and blocks in turn.
        loop,          ///< The variable, the list and the block.
        function,      ///< `word`, with its parameters and then its block.
        exit,          ///< `word` is return, break or continue, with any value.
    };

    Kind kind = Kind::opaque;
    std::string word;
    std::vector<ScriptNode> parts;
    Origin at = 0;
    Text text;
};

/// The file as one block. Any text is accepted: a line that is not understood becomes opaque.
ScriptNode parse_script(TextView text, ScriptDialect dialect);

} // namespace gpucompat::reading
