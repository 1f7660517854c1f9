#pragma once

#include <string_view>

namespace gpucompat {

/// The start of a page that loads and runs nothing.
inline constexpr std::string_view html_opening = R"(<!DOCTYPE html>
<html lang=en><meta charset=utf-8><meta name=viewport content='width=device-width, initial-scale=1'>
<meta http-equiv=Content-Security-Policy content="default-src 'none'; style-src 'unsafe-inline'">
)";

inline constexpr std::string_view html_style = R"(
:root { color-scheme: light dark; --page: #fff; --ink: #1c2128; --soft: #57606a; --line: #d5dae0; --panel: #f5f7f9;
  --link: #0b5cc4; --hatch: #0000001c; --red: #a3151f; --red-fill: #ffd9d9; --amber: #6e4a00; --amber-fill: #ffecb3;
  --green: #11602b; --green-fill: #d3f2db; --blue: #0b4f9e; --blue-fill: #dcebfd; }
@media (prefers-color-scheme: dark) {
  :root { --page: #12161c; --ink: #e3e8ee; --soft: #9da7b3; --line: #353d48; --panel: #1b212a; --link: #79b8ff;
    --hatch: #ffffff22; --red: #ffb3b0; --red-fill: #5a1c21; --amber: #f3d27c; --amber-fill: #493a0e;
    --green: #8fe0a6; --green-fill: #153d22; --blue: #a6cdfb; --blue-fill: #17345a; } }
* { box-sizing: border-box; }
body { margin: 0 auto; padding: 1.5rem; max-width: 92rem; background: var(--page); color: var(--ink);
  font: 15px/1.45 system-ui, sans-serif; }
h1 { margin: 0; font-size: 1.5rem; }
h2 { margin: 2rem 0 .5rem; font-size: 1.15rem; }
h3 { margin: 0; font-size: 1rem; }
h3, p, li, summary { overflow-wrap: anywhere; }
p, ul, ol { margin: .35rem 0; }
a { color: var(--link); }
small, .soft { color: var(--soft); font-weight: normal; }
code, pre { font: 13px/1.5 ui-monospace, monospace; }
pre { margin: .35rem 0; padding: .4rem .6rem; overflow-x: auto; background: var(--panel); border-radius: 4px; }
mark { color: var(--red); background: var(--red-fill); font-weight: bold; }
del, ins { display: block; min-width: fit-content; text-decoration: none; }
.grid { margin: .8rem 0; max-height: 68vh; width: fit-content; max-width: 100%; overflow: auto;
  border: 1px solid var(--line); border-radius: 6px; }
table { border-spacing: 0; font-size: 12px; }
thead { position: sticky; top: 0; z-index: 2; background: var(--page); }
th, td { padding: 0 .2rem; min-width: 2.35rem; height: 1.8rem; text-align: center; white-space: nowrap;
  border: solid var(--line); border-width: 0 1px 1px 0; }
tr > th:first-child { position: sticky; left: 0; padding: 0 .6rem; max-width: min(20rem, 40vw); overflow: hidden;
  text-overflow: ellipsis; text-align: left; font-weight: normal; background: var(--page); }
td a { display: block; color: inherit; line-height: 1.7rem; font-weight: bold; }
.error, .broken, del { color: var(--red); background-color: var(--red-fill); }
.warning, .incomplete { color: var(--amber); background-color: var(--amber-fill); }
.ok, ins { color: var(--green); background-color: var(--green-fill); }
.note { color: var(--blue); background-color: var(--blue-fill); }
.predicted { font-style: italic;
  background-image: repeating-linear-gradient(135deg, var(--hatch) 0 1px, transparent 1px 6px); }
.tag { padding: .05rem .45rem; border: 1px solid var(--line); border-radius: 4px; font-size: 13px; white-space: nowrap; }
section { margin: 1rem 0; padding: .8rem 1rem; border: 1px solid var(--line); border-radius: 6px; }
article { margin-top: .6rem; padding-top: .6rem; border-top: 1px solid var(--line); scroll-margin-top: 11rem; }
article:target { outline: 2px solid var(--link); outline-offset: 5px; }
)";

} // namespace gpucompat
