#include "outputs/report/survey.h"
#include "report/samples.h"

#include <catch2/catch.hpp>

using namespace gpucompat;
using namespace gpucompat::test;
using Catch::Contains;

TEST_CASE("a survey has a row for each project, and counts what a baseline accepts") {
    const Finding old = finding_at("a.c", 1, "old", "old", {cuda(13, 0)});
    const Survey survey = survey_of({
        {"one",
         {report_of({old, finding_at("b.c", 2, "old", "old", {cuda(13, 0)}),
                     finding_at("a.c", 3, "added", "added", {cuda(11, 8)})})}},
        {"two", {.report = report_of({}, {{"k.cu", {cuda(12, 0)}, "no Thrust"}}), .baselined = {old}}},
        {"three", {{.targets = {{cuda(13, 0), Evidence::predicted}}}}},
        {"four", {}, "unreadable"},
    });
    CHECK(render(Format::text, survey) == R"(Survey of 4 projects

CUDA                 11.8 12.0 12.4 13.0
one                     1   ok   ok    2
two                    ok    ?   ok    1
three                   -    -    -  ~ok
projects that break     1    0    0    2

a number counts errors; ? not fully checked; - not a target; ~ predicted, not parsed

Shared causes
  old: 2 projects, on CUDA 13.0
      old is missing
      one: a.c:1 and 1 more
      two: a.c:1

Causes in one project only
  one
      added

Not fully checked
  two
      on CUDA 12.0: no Thrust

Not scanned
  four
      unreadable
)");
    CHECK_THAT(render(Format::markdown, survey), Contains("| `two` | ok | ? | ok | **1** |\n"));
    CHECK_THAT(render(Format::html, survey), Contains("<td class='ok predicted'>~ok"));
}

TEST_CASE("names stay text in a survey") {
    const std::string name = "<b>|`x`\x1b\n'";
    const Outcome outcome{report_of({finding_at(name, 1, name, name, {cuda(13, 0)})})};
    const Survey survey = survey_of({{name, outcome}, {"other", outcome}, {name, {}, name}});
    CHECK_THAT(render(Format::text, survey), !Contains("\x1b") && !Contains("\n'"));
    CHECK_THAT(render(Format::markdown, survey), Contains("| `` <b>\\|`x`") && !Contains("\n'"));
    CHECK_THAT(render(Format::html, survey), Contains("&#60;b&#62;") && !Contains("<b>"));
}
