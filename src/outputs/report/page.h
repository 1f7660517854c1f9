#pragma once

#include "outputs/report/formats.h"

namespace gpucompat {

/// Grids and listings, for a report that is no scan's. Text is raw. That of users belongs in an entry, or in the first
/// cell of a row.
struct Page {
    struct Cell {
        std::string text;
        std::string style; ///< Its classes in HTML.
        bool is_users = false;
    };
    /// The first row holds the headings.
    using Grid = std::vector<std::vector<Cell>>;
    enum class Cells { numbers, words };

    struct Entry {
        std::string title;
        std::vector<std::string> lines;
    };
    struct Listing {
        std::string heading;
        std::vector<Entry> entries;
    };

    std::string title;
    std::vector<Grid> grids;
    Cells cells = Cells::numbers;
    std::string legend;
    std::vector<Listing> listings;
};

/// The page as text, Markdown or HTML.
std::string render(Format format, const Page& page);

} // namespace gpucompat
